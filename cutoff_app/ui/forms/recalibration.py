"""The offer to recalibrate, and what is said about a model that has been."""

from functools import partial

import pandas as pd
import streamlit as st

from cutoff_app.tables import tiers as tables
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Visit
from cutoff_app.words.figures import FINE
from metrics_core.analysis import Calibration, Mapping, Method, fit_mapping, mapping_table
from metrics_core.base import InputError, msg, quoted, say, together
from metrics_core.study.edits.rules import Recalibrate
from metrics_core.study.probabilities import calibration_after
from metrics_core.study.study import Study
from metrics_core.sweep import slider_stops

_METHODS: dict[Method, str] = {
    "logistic": msg("Logistic: a smooth curve that keeps the ranking"),
    "isotonic": msg("Isotonic: steps of any shape, for plenty of data"),
}


def _mapping(mapping: Mapping, column: str, study: Study) -> pd.DataFrame:
    return mapping_table(mapping, slider_stops(study.data.sweep(column)))


def _download(mapping: Mapping, column: str) -> None:
    frame = partial(_mapping, mapping, column)
    fields.csv_download(
        f"mapping {column} {mapping.method}",
        msg("Download the mapping"),
        "recalibration.csv",
        frame,
    )


def draw(visit: Visit, calibration: Calibration | None) -> None:
    if done := visit.study.plan.recalibration:
        show.alert(
            "info",
            msg(
                "This model is {source} recalibrated; the original is still in the Model list. The "
                "verdict above is cross-validated. The tiers below use the rows that the mapping "
                "was fitted to, so their lights are kinder than new data will be.",
                source=quoted(done.source),
            ),
        )
        _download(done.mapping, done.source)
    elif calibration is None or calibration.is_off:
        mend, make = (
            msg("Recalibrate these probabilities"),
            msg("Turn these scores into probabilities"),
        )
        if offer := show.expander("recalibrate", mend if calibration else make):
            with offer:
                _offer(visit.study, calibration)


def _offer(study: Study, before: Calibration | None) -> None:
    names, column = {key: say(name) for key, name in _METHODS.items()}, study.plan.model
    method = st.radio(
        say(msg("Method")),
        list(names),
        format_func=names.__getitem__,
        horizontal=True,
        key="method",
    )
    try:
        with st.spinner(say(msg("Cross-validating…"))):
            after = calibration_after(study, method)
            mapping = study.cached(fit_mapping, study.event_sweep, method)
    except InputError as error:
        show.alert("warning", error.message)
        return
    new = FINE.write(after.brier)
    error_now = msg("On held-out rows, the Brier score is {new}.", new=new)
    if before:
        old = FINE.write(before.brier)
        error_now = msg(
            "On held-out rows, the Brier score goes from {old} to {new}.", old=old, new=new
        )
    sound = msg("The probabilities are then consistent with what happened.")
    show.text(together([error_now, msg("Some miscalibration remains.") if after.is_off else sound]))
    results: dict[str, Calibration] = {msg("Before"): before} if before else {}
    show.grid(tables.calibration(results | {msg("After, cross-validated"): after}))
    with st.container(horizontal=True):
        edit = Recalibrate(column, method)
        fields.button(
            f"recalibrate {column} {method}", msg("Add it as a model"), edit, type="primary"
        )
        _download(mapping, column)
