"""What `evaluate --segment` prints. The JSON's keys are public."""

from collections.abc import Mapping, Sequence

from cutoff_app.cli import results
from cutoff_app.tables import segments as tables
from cutoff_app.tables.grid import Grid
from cutoff_app.words import segments as words
from cutoff_app.words.voice import Wording
from metrics_core.money import volume
from metrics_core.numeric import Array
from metrics_core.study.segments import segments_of
from metrics_core.study.study import Study
from metrics_core.sweep import CELLS, METRICS, Ranking


def _counts(values: Array) -> list[float]:
    return [int(value) if value.is_integer() else value for value in map(float, values)]


def _by_group(columns: Mapping[str, Sequence[object]]) -> list[results.Json]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def segments_json(study: Study, column: str) -> list[results.Json]:
    """Every group. `scored` counts rows without an outcome too, and the rest cannot."""
    groups = segments_of(study, column).groups
    points, scored = groups.points, {"cases": _counts(groups.cases)}
    scored["flagged"] = _counts(volume(groups.scored, "flagged"))
    if groups.review:
        scored["reviewed"] = _counts(volume(groups.scored, "reviewed"))
    rates = {key: points.estimates(key) for key in METRICS}
    rankings = groups.rankings if study.has_scores else [Ranking()] * len(groups.names)
    columns: dict[str, Sequence[object]] = {
        "value": [*map(str, groups.names)],
        "scored": _by_group(scored),
        "counts": _by_group({cell: _counts(points.cells[cell]) for cell in CELLS}),
        "metrics": _by_group({key: [e.value for e in each] for key, each in rates.items()}),
        "intervals": _by_group({key: [e.interval for e in each] for key, each in rates.items()}),
        "ranking": [*map(results.ranking_json, rankings)],
    }
    if study.payoff:
        columns["profit"] = [one.value for one in groups.estimates("profit")]
    return _by_group(columns)


def segments_text(study: Study, column: str) -> tuple[list[str], Grid, list[str]]:
    """Blocks for `output.show`."""
    wording, result = Wording.of(study), segments_of(study, column)
    reference = result.reference(None)
    return (
        [words.segments_verdict(wording, column, result), *words.further_notes(wording, result)],
        tables.segments(wording, result, reference),
        [words.method_note(wording, result), words.ratio_note(wording, reference)],
    )
