"""The memo as a calculator: from disk, with no network, against sums made row by row."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from pytest import approx

from benchmarks.browser import Visit
from cutoff_app.render.memo import memo
from cutoff_app.theme.brand import Brand
from cutoff_app.views.hand_over import Handover
from metrics_core import Cells, Roles, Score
from metrics_core.choice import Cutoffs, Goal, Limit, Policy
from metrics_core.money import (
    CampaignTerms,
    CellTerms,
    CreditTerms,
    FraudTerms,
    RetentionTerms,
    Review,
    ScreeningTerms,
)
from tests.browser.test_live_panel import LAPTOP, PHONE, assert_legible
from tests.browser.test_present import SCENES
from tests.dated import study_on, year
from tests.support import calibrated, changed, pin, study_of

N = 6000
Y, P = calibrated(5, N)
DRAW = np.random.default_rng(5)
BOOK = pd.DataFrame(
    {
        "y": Y,
        "p": P.round(3),
        "old": (P + DRAW.normal(0, 0.1, N)).clip(0, 1).round(3),
        "amount": DRAW.lognormal(7, 0.5, N).round(),
        "w": DRAW.integers(1, 4, N),
        "channel": np.resize(["web", "shop"], N),
        "part": np.resize(["a", "a", "b"], N),
    }
)
BOOK["some"] = BOOK["old"].where(BOOK.index % 50 > 0)
REVIEW = Review(2, 0.9, 0.2)
GROUPS = Policy(Cutoffs(0.35, 0.2), "channel", (("web", Cutoffs(0.3, 0.15)),))
BY_CELL = CellTerms(Cells(-5, -30, -200, 0))


def by_cell(prices, amount):
    return (
        -prices["tp"],
        -prices["fp"],
        -prices["fn"] - prices.get("fn-share", 0) / 100 * amount,
        prices["tn"],
    )


def of_loans(prices, amount):
    return 0, 0, -prices["loss"] / 100 * amount, prices["margin"] / 100 * amount


def of_typical_loans(prices, _):
    return of_loans(prices, 1000)


def of_a_campaign(prices, amount):
    sale = prices["margin"] + prices.get("margin-share", 0) / 100 * amount
    return sale - prices["cost"], -prices["cost"], 0, 0


def of_offers(prices, amount):
    value = prices["value"] + prices.get("value-share", 0) / 100 * amount
    return prices["kept"] / 100 * value - prices["cost"], -prices["cost"], 0, 0


def of_fraud(prices, amount):
    return prices["loss"] / 100 * amount, -prices["cost"], 0, 0


def of_screening(prices, _):
    return 1, -1 / prices["worth"], 0, 0


LOANS = {"money": CreditTerms(0.1, 0.5), "trade": "credit", "event": "1"}
TYPICAL = LOANS | {"money": CreditTerms(0.1, 0.5, 1000)}
CASES = {
    "by cell": (by_cell, {"money": BY_CELL}),
    "by cell and amount": (by_cell, {"money": replace(BY_CELL, per_amount=Cells(0, 0, -0.2, 0))}),
    "loans": (of_loans, LOANS),
    "campaign": (of_a_campaign, {"money": CampaignTerms(6, 30), "volume": 50_000}),
    "campaign by amount": (of_a_campaign, {"money": CampaignTerms(6, 10, margin_share=0.02)}),
    "retention": (of_offers, {"money": RetentionTerms(500, 30, 0.3), "trade": "retention"}),
    "retention by amount": (of_offers, {"money": RetentionTerms(50, 30, 0.3, value_share=0.4)}),
    "fraud": (of_fraud, {"money": FraudTerms(0.8, 200, by_amount=True), "trade": "fraud"}),
    "screening": (of_screening, {"money": ScreeningTerms(4), "trade": "screening"}),
    "band": (of_loans, LOANS | {"policy": Policy(Cutoffs(0.3, 0.2))}),
    "groups": (of_loans, LOANS | {"policy": GROUPS}),
    "typical loans by group": (of_typical_loans, TYPICAL | {"policy": GROUPS}),
    "weights": (of_loans, LOANS),
    "held out": (of_typical_loans, TYPICAL),
    "another model today": (of_loans, LOANS | {"today": pin("", "old", 0.4)}),
    "today scored some": (of_typical_loans, TYPICAL | {"today": pin("", "some", 0.4)}),
    "repaid is positive": (of_typical_loans, TYPICAL),
}


def study_for(case, **more):
    roles = Roles(
        "y", "1", scores=tuple(map(Score, ("p", "old", "some"))), amount="amount", weight=""
    )
    if case == "weights":
        roles = replace(roles, weight="w")
    elif case == "held out":
        roles = replace(roles, prove_on=("part=b",))
    elif case == "repaid is positive":
        roles = replace(roles, positive="0", scores=(Score("p", "lower"),))
    choices = {"policy": Policy.at(0.25), "today": pin("", "p", 0.45), "review": REVIEW}
    return changed(study_of(roles, **BOOK), **choices | CASES[case][1] | more)


def earned(rows, pays, prices, policy, score="p"):
    """What the rows pay, one by one."""
    cutoffs = [policy.of(channel) for channel in ("web", "shop")]
    is_web, s, y = rows["channel"] == "web", rows[score], rows["y"]
    outright = s >= np.where(is_web, *(one.threshold for one in cutoffs))
    reviewed = ~outright & (s >= np.where(is_web, *(x.review_threshold or 9 for x in cutoffs)))
    flagged = outright + reviewed * np.where(y, REVIEW.catch, REVIEW.false_alarm)
    tp, fp, fn, tn = pays(prices, rows["amount"])
    each = np.where(y, flagged * tp + (1 - flagged) * fn, flagged * fp + (1 - flagged) * tn)
    return ((each - reviewed * prices.get("review", 0)) * rows["w"]).sum()


def number(page, name):
    return float(re.sub(r"[^\d.-]", "", page.get_by_test_id(name).inner_text().replace("−", "-")))


def type_in(page, name, text):
    page.get_by_test_id(name).click()
    page.keyboard.press("Control+a")
    page.keyboard.type(text)


@pytest.fixture
def opened(browser, tmp_path):
    visits = []

    def open_memo(study, brand=None, **context):
        file = tmp_path / "memo.html"
        file.write_bytes(memo(Handover(study, study.evaluate().decision, brand=brand or Brand())))
        visits.append(Visit(browser, file.as_uri(), offline=True, **{"viewport": LAPTOP} | context))
        return visits[-1]

    yield open_memo
    for one in visits:
        assert (one.errors, set(one.requests)) == ([], {(tmp_path / "memo.html").as_uri()})
        one.page.context.close()


@pytest.mark.parametrize("case", CASES)
def test_profit_and_gain_at_random_prices_are_those_of_the_rows(opened, case):
    study, pays = study_for(case), CASES[case][0]
    one, plan, draw = opened(study), study.plan, np.random.default_rng(0)
    rows = BOOK if case == "weights" else BOOK.assign(w=1)
    rows = rows[rows["part"] == "b"] if case == "held out" else rows
    rows = rows.dropna() if case == "today scored some" else rows
    names = [box.get_attribute("name") for box in one.page.locator(".prices input").all()][:-1]
    for turn in range(4):
        prices = {name: round(draw.uniform(1, 90), 2) for name in names}
        for name, price in prices.items():
            type_in(one.page, f"price-{name}", str(price))
        volume = plan.volume or rows["w"].sum()
        if turn:
            type_in(one.page, "volume", f"{(volume := int(draw.integers(1e4, 1e6))):,}")
        group, policy, slack = None, plan.policy, 0
        if turn > 1:
            if policy.groups:
                group = "web"
                one.page.get_by_label("Cutoff for", exact=True).select_option(group)
            one.page.mouse.click(*one.along_slider(draw.uniform(0.1, 0.9)))
            moved = replace(policy.of(group), threshold=float(one.cutoff))
            policy = policy.with_cutoffs(group, moved)
            # Away from the two rules, amounts are a run's mean, and held-out cases are in bins.
            slack = 5000 if study.payoff.uses_amount or study.evaluate().versus.is_apart else 0
        scale = volume / rows["w"].sum()
        profit = earned(rows, pays, prices, policy) * scale
        today = earned(rows, pays, prices, plan.today.policy, plan.today.model) * scale
        assert number(one.page, "profit") == approx(profit, abs=0.51 + slack * scale)
        assert number(one.page, "gain") == approx(profit - today, abs=0.51 + slack * scale)


@pytest.mark.parametrize("limit", ["", "flagged<=1500", "budget<=9000", "precision>=0.4"])
def test_the_best_cutoff_is_the_best_stop_within_the_limits(opened, limit):
    goal = Goal("profit", (Limit.parse(limit),) if limit else (), exact=True)
    study = study_for("campaign", goal=goal, volume=None)
    one, rows = opened(study), BOOK.assign(w=1)
    stops = study.evaluate().disclosure.stops[None][:-1]
    flagged = np.array([(rows["p"] >= at).sum() for at in stops])
    sales = np.array([rows["y"][rows["p"] >= at].sum() for at in stops])
    for cost, volume in ((3, N), (4.5, 2 * N), (10, N / 2)):
        type_in(one.page, "price-cost", str(cost))
        type_in(one.page, "volume", f"{volume:.0f}")
        contacts = flagged * volume / N
        is_allowed = {
            "": contacts > 0,
            "flagged<=1500": contacts <= 1500,
            "budget<=9000": contacts * cost <= 9000,
            "precision>=0.4": sales / flagged >= 0.4,
        }[limit]
        profits = np.where(is_allowed, 30 * sales - cost * flagged, -np.inf)
        best = stops[len(stops) - 1 - profits[::-1].argmax()]
        one.page.get_by_role("button", name="Move the cutoff there").click()
        assert float(one.cutoff) == best
        expect(one.page.get_by_test_id("best")).to_contain_text(f"is {one.cutoff}.")
        one.slider.press("Home")
        is_broken = "This breaks the limit" in one.page.get_by_test_id("what-if").inner_text()
        assert is_broken == bool(limit)


@pytest.mark.parametrize("limit", ["flagged<=8/day", "budget<=60/day"])
def test_a_limit_per_period_is_kept_by_the_best_cutoff_as_the_rows_count_it(opened, limit):
    goal = Goal("profit", (Limit.parse(limit),))
    study = study_on(year(0, 6000), Policy.at(0.3))
    study = changed(study, money=CampaignTerms(6, 100), goal=goal)
    one = opened(study)
    type_in(one.page, "price-cost", "10")
    one.page.get_by_role("button", name="Move the cutoff there").click()
    stops, theirs = (
        study.evaluate().disclosure.stops[None],
        changed(study, money=CampaignTerms(10, 100)),
    )
    best, further = float(one.cutoff), stops[stops < float(one.cutoff)][-1]
    assert [theirs.period_loads(Policy.at(at))[0].met for at in (best, further)] == [True, False]


def test_a_what_if_is_marked_withdraws_the_intervals_and_can_be_taken_back(opened):
    one = opened(study_for("by cell"))
    page, main = one.page, one.page.locator("main")
    agreed, box = main.inner_text(), page.get_by_test_id("price-fp")
    assert ("likely" in agreed, "Your what-if" in agreed, box.input_value()) == (True, False, "30")
    assert page.get_by_test_id("profit").bounding_box()["y"] < LAPTOP["height"]
    place = box.bounding_box()
    type_in(page, "price-fp", "20")
    assert box.bounding_box() == place
    for media in ("print", "screen"):
        page.emulate_media(media=media)
        said = main.inner_text()
        assert ("Your what-if, and not" in said, "agreed: 30" in said) == (True, True)
        assert [word for word in ("likely", "nearly as much", "The options") if word in said] == []
    one.slider.press("PageUp")
    page.get_by_role("button", name="Return to the agreed figures").dblclick()
    assert (main.inner_text(), box.input_value(), one.cutoff) == (agreed, "30", "0.25")


def test_a_figure_is_read_as_people_type_it_or_is_refused(opened):
    page = opened(study_for("by cell")).page
    for clean, others in {
        "1200": ["1,200", "$1,200.00", "１２００", "1 200"],
        "0.5": ["0,5", ".5"],
        "0": [" "],
    }.items():
        type_in(page, "price-fn", clean)
        profit = number(page, "profit")
        for text in others:
            type_in(page, "price-fn", text)
            assert number(page, "profit") == profit
    for text in ("-200", "lots", "1.2.3", "1,20,0", "9" * 20):
        type_in(page, "price-fn", text)
        assert page.get_by_test_id("profit").inner_text() == "–"
        expect(page.get_by_role("alert")).to_contain_text("Missed (cost of each): type a number")


def test_a_percentage_under_one_needs_its_sign(opened):
    page = opened(study_for("loans")).page
    type_in(page, "price-loss", "0.6")
    expect(page.get_by_role("alert")).to_contain_text("needs its % sign")
    page.keyboard.type("%")
    profit = earned(BOOK.assign(w=1), of_loans, {"margin": 10, "loss": 0.6}, Policy.at(0.25))
    assert number(page, "profit") == approx(profit, abs=0.51)


def test_it_plays_present_and_comes_back(opened):
    one = opened(study_for("groups"), Brand(colour="#ffff00"), reduced_motion="reduce")
    page, answer = one.page, one.page.get_by_test_id("answer").inner_text()
    page.get_by_role("button", name="Present").dblclick()
    scene, seen = page.get_by_test_id("scene"), []
    expect(scene).to_contain_text(answer)
    for _ in range(9):
        seen.append(scene.get_attribute("data-scene"))
        page.keyboard.press("PageDown")
    assert seen == SCENES[: SCENES.index("choice") + 1]
    page.keyboard.press("Escape")
    expect(scene).to_have_count(0)
    type_in(page, "price-review", "3")
    assert page.get_by_test_id("price-review").input_value() == "3"
    assert Axe().run(page).violations_count == 0


@pytest.mark.parametrize("has_scripts", [True, False])
def test_on_a_phone_it_fits_and_a_preview_with_no_scripts_shows_the_answer(opened, has_scripts):
    study = study_for("loans")
    page = opened(study, viewport=PHONE, java_script_enabled=has_scripts).page
    prices = {"margin": 10, "loss": 50}
    profit = earned(BOOK.assign(w=1), of_loans, prices, study.plan.policy)
    assert number(page, "profit") == approx(profit, abs=0.51)
    expect(page.get_by_role("img", name="Profit curve")).to_be_visible()
    expect(page.get_by_text("open this file in a web browser")).to_be_visible(
        visible=not has_scripts
    )
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert_legible(page)
