import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from cutoff_app.views import compare as view
from cutoff_app.views import threshold
from cutoff_app.views.charts import IN_A_PICKER, short_names
from cutoff_app.views.section import written
from metrics_core import Roles, Score
from metrics_core.money import CampaignTerms
from metrics_core.wording import delong_note
from tests.support import changed, delong_variance, outranks, study_of

N = 12_000
RANDOM = np.random.default_rng(0)
RISK = RANDOM.normal(size=N)
Y = (RANDOM.random(N) < 1 / (1 + np.exp(1.5 - 1.5 * RISK))).astype(int)
ROW = np.arange(N)


def seen(noise, rows=True):
    error = np.random.default_rng(int(noise * 100)).normal(size=N)
    return np.where(rows, (RISK + noise * error) / np.hypot(1, noise), np.nan)


def study(rows=slice(None), more=None, **scores):
    roles = Roles("y", scores=tuple(map(Score, scores)), direction="higher")
    columns = {name: one[rows] for name, one in ({"y": Y} | scores | (more or {})).items()}
    return changed(study_of(roles, **columns), threshold=0.8)


def order(section):
    return section.grids[0].frame()["model"].tolist()


def test_the_best_model_wins_though_it_scored_a_fifth_of_the_rows():
    found = study(old=seen(2), good=seen(1), best=seen(0.1, ROW < N / 5))
    result = found.compare()
    pairs = result.standings.pairs
    assert pairs["best"].caught.value < pairs["good"].caught.value
    assert result.standings.winner == "best"
    board = view.leaderboard_section(result)
    assert order(board) == order(view.auc_section(result)) == ["best", "good", "old"]
    assert board.grids[0].rows[0].cells[2].estimate.value == approx(
        pairs["best"].caught.value / 2.4
    )
    assert "That is on the 2,400 rows that both scored." in view.winner_section(result).lines
    better = changed(found, money=CampaignTerms(2, 9)).evaluate().better_model
    assert better.study.plan.model == "best"


def test_easy_rows_do_not_lift_a_model_over_a_better_one():
    easy = (np.abs(RISK) > 1) & ((RISK > 0) == Y)
    scores = {"old": seen(2.5), "lucky": seen(0.9, easy), "best": seen(0.5)}
    result = study(**scores).compare()
    rankings, pair = result.aucs.rankings, result.aucs.pair
    assert rankings["lucky"].roc_auc > rankings["best"].roc_auc
    assert pair("lucky").difference.value > pair("best").difference.value
    section = view.auc_section(result)
    assert order(section) == result.by_gain == ["best", "lucky", "old"]
    beside = section.grids[0].frame()["champions_auc"][1]
    assert beside == f"{roc_auc_score(Y[easy], scores['old'][easy]):.3f}"


def test_a_model_of_a_few_rows_takes_nothing_from_the_rest():
    scores = {"old": seen(0.5), "new": seen(1, ROW >= 100)}
    alone, beside = study(**scores).compare(), study(**scores, few=seen(0, ROW < 30)).compare()
    assert beside.by_gain == ["old", "new", "few"]
    assert beside.margin.caught == alone.margin.caught
    first, second = (view.overlay(result, "roc").to_dict() for result in (alone, beside))
    assert str(first) == str(second)
    assert "11,900 rows" in view.drawn_note(beside)
    assert "“few”" in view.drawn_note(beside)


def test_a_model_of_a_few_rows_is_not_taken_for_the_champion():
    found = study_of(y=Y, score_a=seen(1, ROW < 900), score_b=seen(1.1), score_c=seen(0.5))
    assert found.plan.model == "score_b"
    told = study(few=seen(1, ROW < 900), b=seen(1.1), c=seen(0.5)).compare()
    assert "“few” scored only 900 rows" in " ".join(view.winner_section(told).lines)


def test_the_gain_at_equal_volume_is_given_once():
    found = changed(study(old=seen(2), new=seen(1)), money=CampaignTerms(2, 9))
    assert "its profit is" in view.winner_section(found.compare()).conclusion
    assert "its profit is" not in view.switch_section(found.compare()).conclusion
    assert "its profit is" in view.switch_section(changed(found, basis="best").compare()).conclusion


@pytest.mark.parametrize(
    "form",
    [
        "gradient_boosting_with_bureau_and_transaction_features_tuned_on_2025_v{}",
        "gradient_boosting_with_bureau_features_depth_{}_and_transaction_features_tuned_on_2025",
    ],
)
def test_long_names_are_told_apart_and_stay_short(form):
    names = [form.format(n) for n in (3, 4, 6)]
    short = short_names(names, IN_A_PICKER).values()
    assert len({name[:IN_A_PICKER] for name in short}) == 3
    result = study(**dict(zip(names, (seen(2), seen(1), seen(0.3)), strict=True))).compare()
    for section in (view.leaderboard_section(result), view.auc_section(result)):
        assert len(set(order(section))) == 3
        assert max(map(len, order(section))) <= 33
    assert len({view.model_name(result.study, name) for name in names}) == 3
    assert all(name in repr(result) for name in names)


@pytest.mark.parametrize(
    ("rows", "more", "why"),
    [(slice(60), {}, "few cases"), (np.tile(ROW[:500], 3), {"patient_id": ROW}, "repeated cases")],
)
def test_a_wider_interval_says_why_and_gives_delongs(rows, more, why):
    found = study(rows, more, old=seen(0.2), new=seen(1))
    y, scores = Y[rows], seen(0.2)[rows]
    pairs = outranks(scores[y == 1], scores[y == 0])
    plain = (pairs.mean() + np.array([-1, 1]) * 1.959964 * delong_variance(pairs) ** 0.5).clip(0, 1)
    result = found.evaluate(threshold=0.8)
    assert result.to_dict()["ranking"]["roc_auc_ci_delong"] == approx(plain)
    for section in (view.auc_section(found.compare()), threshold.figures_section(result)):
        cells = (written(c) for grid in section.grids for row in grid.rows for c in row.cells)
        text = " ".join([*cells, *section.method])
        assert why in text
        assert "{:.3f} to {:.3f}".format(*plain) in text


def test_an_interval_that_is_delongs_needs_no_note():
    result = study(old=seen(2), new=seen(1)).compare()
    assert delong_note(result.aucs.rankings["old"]) == ""
    assert "delong" not in view.auc_section(result).grids[0].keys


@pytest.mark.parametrize("flagged", [None, "10%"])
def test_the_best_model_is_named_first_with_how_to_use_it(flagged):
    result = study(old=seen(2), fair=seen(1), **{"the best": seen(0.2)}).compare(flagged=flagged)
    first, *_ = sections = view.sections(result)
    assert first.conclusion.startswith("“the best”")
    assert "--score 'the best'" in " ".join(first.lines)
    verdicts = [line.split("”")[0] for line in sections[-1].lines if "AUC differs" in line]
    assert verdicts == ["“the best", "“fair"]
    assert "score='the best'" in repr(result).splitlines()[1]
    tops = [heading.full for one in sections for grid in one.grids for heading in grid.headings]
    assert "champion" not in " ".join([repr(result), *tops]).lower()


@pytest.mark.parametrize("other", [seen(1.5), seen(0.5)])
def test_no_switch_is_advised_unless_a_model_is_shown_to_be_better(other):
    result = study(old=seen(0.5), poor=seen(2), other=other).compare()
    (section,) = view.sections(result)
    assert section.conclusion == "“old” comes first by AUC."
    assert "--score" not in " ".join(section.lines)
    assert "score=" not in repr(result)


@pytest.mark.parametrize("rate", np.arange(0.005, 0.03, 0.002))
def test_a_sentence_rounds_a_gain_in_cases_as_the_table_does(rate):
    roles = Roles("y", scores=(Score("old"), Score("new")), direction="higher", prevalence=rate)
    columns = {"y": Y[:900], "old": seen(2)[:900], "new": seen(0.2)[:900]}
    result = study_of(roles, **columns).compare(flagged="20%")
    gain = view.leaderboard_section(result).grids[0].rows[0].cells[2]
    ranged = view.winner_section(result, brief=True).lines[0]
    assert f"({gain.interval})".replace("+", "") in ranged
    for said in (ranged, view.winner_section(result).conclusion):
        assert f"about {gain.text[1:]} more" in said
