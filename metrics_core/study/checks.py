"""The findings of a study."""

from metrics_core.base import Finding
from metrics_core.intake import Predictions
from metrics_core.study.proof import holdout_findings
from metrics_core.study.study import Study
from metrics_core.sweep import cutoff_findings, sample_findings, score_findings


def findings_about(study: Study, model: str) -> list[Finding]:
    """Doubts about the scores of any one column."""
    own = study.predictions.data.models.get(model)
    if not own or own.is_class:
        return []
    return study.cached(score_findings, study.data.sweep(model), model)


def is_backwards(study: Study, model: str) -> bool:
    return any(f.code == "direction_looks_reversed" for f in findings_about(study, model))


def data_findings(study: Study) -> list[Finding]:
    """All doubts that do not depend on the cutoff."""
    about_file = study.cached(Predictions.findings_for, study.predictions, study.plan.column)
    return findings_about(study, study.plan.column) + about_file + sample_findings(study.sweep)


def all_findings(study: Study) -> list[Finding]:
    return (
        data_findings(study) + cutoff_findings(study.sweep, study.point) + holdout_findings(study)
    )
