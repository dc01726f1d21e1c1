import html
import json
import re

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from cutoff_app.live.panel import added_stops, app_panel
from cutoff_app.live.present import scenes_of, stage
from cutoff_app.projects.starting import TRAP
from cutoff_app.views.decide import headline
from cutoff_app.views.hand_over import Handover
from metrics_core.base import speaking
from metrics_core.choice import Policy
from metrics_core.wording import Nouns
from metrics_core.wording.figures import money
from tests.policies import BOOK, earned, matrix, refined_study
from tests.pseudo import PSEUDO, bypassing
from tests.support import changed, pin, sample_study, study_of

Y, P = BOOK["y"].to_numpy(), BOOK["p"].to_numpy()
STORY = ["answer", "cases", "nothing", "score", "line", "curve", "pairs"]


def panel_of(study):
    result = study.evaluate()
    return app_panel(result, added_stops(result, ()))


def scenes(study):
    history = Handover(study, study.evaluate().decision).history
    content = stage(study.evaluate(), panel_of(study), history)
    json.dumps(content, allow_nan=False)
    assert "nan" not in re.findall(r"[a-z]+", content["html"])
    return {scene.key: scene for scene in scenes_of(study.evaluate(), panel_of(study), history)}


@pytest.mark.parametrize(
    ("columns", "keys"),
    [
        ({"score": P}, [*STORY, "choice", "tiers"]),
        ({"predicted": (P > 0.3).astype(int)}, ["answer", "cases", "nothing", "line", "choice"]),
        ({"score": np.resize([0.2, 0.2, 0.7], len(Y))}, [*STORY, "choice"]),
        (
            {"score": P, "split": np.resize(["validation", "test"], len(Y))},
            [*STORY, "choice", "held_out", "tiers"],
        ),
        (
            {"score": P, "date": np.resize([f"2025-0{m}-15" for m in range(1, 7)], len(Y))},
            [*STORY, "choice", "periods", "tiers"],
        ),
    ],
)
def test_a_scene_with_nothing_to_say_is_left_out(columns, keys):
    assert list(scenes(study_of(outcome=Y, **columns))) == keys


def test_98_percent_accurate_is_shown_to_be_what_doing_nothing_scores():
    found = scenes(sample_study(TRAP))
    assert found["cases"].title == "Of every 1,000 applicants, 20 default."
    assert "“approve everyone” is right 98.0% of the time" in found["nothing"].title
    assert "wrong about every one of the defaults" in found["nothing"].note
    assert "does not show" in found["score"].note


def test_where_the_event_is_the_commoner_class_doing_nothing_misses_the_other():
    scene = scenes(changed(study_of(outcome=1 - Y, score=1 - P)))["nothing"]
    assert f"“flag everyone” is right {1 - Y.mean():.1%}" in scene.title
    assert scene.values["figures"][1] == ("Negatives that it gets wrong", f"All {Y.sum()}", "other")


def test_the_story_is_the_same_whichever_class_is_called_positive():
    credit = {"trade": "credit", "threshold": 0.3}
    default = scenes(changed(study_of(outcome=Y, score=P), event="1", **credit))
    repaid = study_of(outcome=1 - Y, score=700 - 1000 * P)
    repaid = scenes(changed(repaid, event="0", **credit | {"threshold": 400.5}))
    for key in ("cases", "nothing", "curve", "pairs"):
        assert repaid[key].title == default[key].title
    assert repaid["score"].title.endswith("Lower means riskier.")
    curve = repaid["curve"].track["places"]
    assert np.trapezoid(curve["y"], curve["x"]) == approx(roc_auc_score(Y, P), abs=0.003)
    assert repaid["pairs"].track["places"]["y"][-1] == approx(roc_auc_score(Y, P), abs=0.02)


def test_the_line_and_the_money_are_those_of_the_whole_policy():
    study = refined_study(group="web")
    found, index = scenes(study), panel_of(study).index(0.45)
    cells, line = matrix(web=0.45), found["line"].track
    for cell, cases in cells.items():
        assert line["text"][cell][index] == f"{cases:,}"
        assert line["places"][cell][index] == approx(cases / 1.5, abs=1.5)
    share = cells["tp"] + cells["fp"] + 0.9 * cells["reviewed_positives"]
    share = (share + 0.2 * cells["reviewed_negatives"]) / len(Y)
    at_random = (1 - share) * (100 * (Y == 0).sum() - 500 * Y.sum())
    title = found["money"].track["text"]["title"][index]
    assert f"{money(earned(web=0.45), '')}: {money(earned(web=0.45) - at_random, '')} more" in title


def test_the_choice_stands_today_beside_proposed_and_ends_with_no_model():
    study = refined_study(policy=Policy.at(0.25), today=pin("", "p", 0.5))
    values = scenes(study)["choice"].values
    names = [bar.name for bar in values["bars"]]
    assert (names[:2], names[-1]) == (["Today", "Proposed"], "Decline everyone")
    approved = dict(values["rows"])["Approved"]
    assert approved[:2] == [f"{(cutoff > P).sum():,}" for cutoff in (0.5, 0.25)]


@pytest.mark.parametrize("group", ["web", None])
def test_it_opens_with_decides_answer_and_every_scene_has_its_profit(group):
    study = refined_study(group=group, today=pin("", "p", 0.5), volume=3000)
    found, start = scenes(study), panel_of(study).index(study.plan.policy.of(group).threshold)
    opening, profit = next(iter(found.values())), money(2 * earned(), "")
    today = money(2 * np.where(P < 0.5, 100 - 600 * Y, 0).sum(), "")
    assert (opening.name, opening.title) == ("The proposal", headline(study.evaluate()))
    assert scenes(study.following())["answer"].name == "The recommendation"
    assert [bar.text for bar in opening.values["bars"]] == [today, profit]
    assert [bar.text for bar in found["choice"].values["bars"][:2]] == [today, profit]
    assert found["money"].track["text"]["profit"][start] == profit
    assert found["line"].values["whose"] == "The figures are for the 1,500 applicants in the data."


def test_users_words_stay_text():
    study = refined_study(nouns=Nouns("<b>{0}</b>", "<img src=x>"))
    content = stage(study.evaluate(), panel_of(study))
    assert "<img" not in content["html"]
    assert "1,000 &lt;b&gt;{0}&lt;/b&gt;" in content["html"]


def test_every_word_goes_through_the_catalogue():
    study = refined_study(today=pin("", "p", 0.5))
    with speaking(PSEUDO):
        content = stage(study.evaluate(), panel_of(study))
    texts = [html.unescape(re.sub(r"<[^>]*>", " ", content["html"]))]
    texts += re.findall(r'(?:aria-label|title)="([^"]*)"', content["html"])
    texts += [t for track in content["tracks"].values() for s in track["text"].values() for t in s]
    assert bypassing(" ".join(set(texts))) == set()
