"""The command that tests challengers against a champion."""

from cutoff_app.cli import results
from cutoff_app.cli.commands import CompareOptions
from cutoff_app.cli.output import notes, print_json, show
from cutoff_app.cli.stakes import first_study
from cutoff_app.tables import models as tables
from cutoff_app.words import models as words
from cutoff_app.words.figures import count, typed_number
from cutoff_app.words.rows import reading_and_rows
from metrics_core.analysis import AtVolume, Volume, check_comparable
from metrics_core.base import InputError, msg, quoted, together
from metrics_core.study.checks import data_findings, findings_about
from metrics_core.study.models import challengers, comparison_of, shared_rows, standings_of
from metrics_core.study.study import Study

_NAME_OTHER_SCORES = ("score_left_out", "roles_unsure")


def compare(options: CompareOptions) -> None:
    volume = None if options.flagged is None else _volume(options.flagged)
    study = first_study(options.predictions(options.file))
    try:
        check_comparable([shared_rows(study, name) for name in challengers(study)])
    except InputError as error:
        leads = (f.message for f in study.predictions.findings if f.code in _NAME_OTHER_SCORES)
        raise InputError(together([error.message, *leads])) from None
    if volume and volume.among(cases := study.sweep.total) > cases * (1 + 1e-9):
        raise InputError(
            msg(
                "--flagged {wanted} is more than the {n} cases that {champion} scored and that "
                "have an outcome.",
                wanted=count(volume.size),
                n=count(cases),
                champion=quoted(study.plan.model),
            )
        )
    findings = list(data_findings(study))
    for name in challengers(study):
        own = study.predictions.findings_for(name) + findings_about(study, name)
        findings += [finding for finding in own if finding not in findings]
    if options.as_json:
        print_json(results.about(study, findings) | _as_json(study, volume))
    else:
        _print_text(study, volume)
        show(notes(findings))


def _volume(text: str) -> Volume:
    """A number under 1, or one with a percent sign, is a share."""
    size = typed_number(text)
    return Volume(size, is_share=size < 1 or text.strip().endswith(("%", "％")))


def _print_text(study: Study, volume: Volume | None) -> None:
    show(reading_and_rows(study))
    if volume:
        lead = [words.headline(study, volume), *words.headline_notes(study, volume)]
        show(lead, tables.leaderboard(study, volume), words.volume_note(study, volume))
    comparison = comparison_of(study)
    verdicts = [words.verdict(study, pair) for pair in comparison.pairs]
    only = words.test_note(comparison, comparison.pairs[0]) if len(verdicts) == 1 else ""
    method = msg("Paired DeLong tests, with Holm’s correction for the number of challengers.")
    hint = msg("AUC takes in every cutoff. Add --flagged to see who wins at your own volume.")
    show(verdicts, tables.rankings(study), [only or method, *([] if volume else [hint])])


def _as_json(study: Study, volume: Volume | None) -> results.Json:
    result = comparison_of(study)
    models = [
        {"score": name, "ranking": results.ranking_json(one)}
        for name, one in result.rankings.items()
    ]
    at_volume = standings_of(study, volume).pairs if volume else {}
    pairs = [
        {
            "champion": pair.champion,
            "challenger": pair.challenger,
            "rows": pair.rows,
            "auc_difference": pair.difference.value,
            "ci": pair.difference.interval,
            "z": pair.z,
            "p": pair.p,
            "p_adjusted": pair.p_adjusted,
        }
        | ({"at_volume": _at_volume(at_volume.get(pair.challenger))} if volume else {})
        for pair in result.pairs
    ]
    rows = {"rows_compared": result.rows, "rows_lost": result.rows_lost}
    return {"models": models, "pairs": pairs, "method": result.method, **rows}


def _at_volume(pair: AtVolume | None) -> results.Json | None:
    if pair is None:
        return None
    return {
        "flagged": pair.flagged,
        "caught": [top.cells.tp.item() for top in pair.tops],
        "difference": pair.caught.value,
        "ci": pair.caught.interval,
    }
