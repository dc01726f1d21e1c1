"""Whether a study's probabilities of the event can be trusted."""

from metrics_core.analysis import Calibration, Method, calibrate, cross_validated
from metrics_core.study.study import Study
from metrics_core.sweep import Dataset, Event, Sweep


def calibration_of(study: Study) -> Calibration:
    """Cross-validated, if the current model is a recalibration."""
    sweep = cross_validated_sweep(study, study.data, study.plan.model)
    return study.cached(calibrate, study.facing(sweep))


def calibration_after(study: Study, method: Method) -> Calibration:
    return study.cached(calibrate, study.cached(cross_validated, study.event_sweep, method))


def cross_validated_sweep(study: Study, data: Dataset, model: str) -> Sweep:
    """A recalibration looks perfect on its own rows, so it is judged on held-out ones."""
    for one in study.plan.recalibrations:
        if one.name == model:
            about = Event(one.about == study.predictions.roles.positive)
            source = study.facing(data.sweep(one.source), about)
            return study.facing(study.cached(cross_validated, source, one.mapping.method), about)
    return data.sweep(model)
