"""One rule and one sum of money, on the page and in everything that is handed over.

The oracle is the SQL: its decisions are paid row by row.
"""

import html
import io
import math
import re
import sqlite3
from contextlib import closing
from dataclasses import asdict, dataclass

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation
from pytest import approx

from metrics_core import Decision, Study
from tests.books import LENDER, REVIEW, Book, loans
from tests.pages.conftest import Visitor, packages_are_scanned_once  # noqa: F401
from tests.support import csv_source

TODAY, TYPICAL = 0.45, 500
NAMES = {"new": "pd_new", "old": "pd_old", "weight": "sample_weight", "part": "split"}


@dataclass(frozen=True)
class Project(Book):
    lender: bool = True
    amounts: bool = True
    seed: int = 0

    @property
    def frame(self):
        frame = loans(self.seed, 1500)
        frame["old"] = frame["old"].where(frame["id"] % 5 > 0)
        return frame if self.amounts else frame.assign(amount=TYPICAL)

    @property
    def file(self):
        used = {"old": self.today_model == "old", "amount": self.amounts, "count": False}
        used |= {"weight": self.weight, "part": self.held_out}
        frame = self.frame.replace({"part": {"choose": "valid", "prove": "test"}})
        return frame[[name for name in frame if used.get(name, True)]].rename(columns=NAMES)

    def decide(self):
        """As a user would, on Decide."""
        visitor = Visitor().upload(csv_source(**self.file)).go("decide")
        if self.today_model == "old":
            visitor.set("Model", "pd_new").set("Today’s model", "pd_old")
        visitor.set("Margin on a repaid loan (%)", f"{LENDER.margin:%}")
        visitor.set("Loss on a default (%)", f"{LENDER.loss:%}").set("Today’s cutoff", str(TODAY))
        if not self.amounts:
            visitor.set("Typical loan", str(TYPICAL))
        if self.volume:
            visitor.set("Volume", str(self.volume))
        if self.groups:
            adopt(visitor.open("by group"))
        if self.band:
            visitor.open("band").set("Cost of a review", str(REVIEW.cost))
            visitor.set("Defaults that reviewers decline (%)", f"{REVIEW.catch:%}")
            visitor.set("Good loans that reviewers decline (%)", f"{REVIEW.false_alarm:%}")
            adopt(visitor)
        return visitor

    def in_python(self):
        """The same question, asked afresh."""
        scores = [name for name in ("pd_new", "pd_old") if name in self.file]
        study = Study.read(self.file, score=scores).with_choices(volume=self.volume)
        size, money = (1, "payoff_per_amount") if self.amounts else (TYPICAL, "payoff")
        asked = {money: {"fn": -LENDER.loss * size, "tn": LENDER.margin * size}}
        asked["today"] = {NAMES[self.today_model]: TODAY}
        if not (self.band or self.groups):
            return study.evaluate(**asked)
        by, review = "channel" if self.groups else None, asdict(REVIEW) if self.band else None
        return study.policy(by=by, review=review, **asked).evaluation


def adopt(visitor):
    (label,) = (one.label for one in visitor.app.button if one.label.startswith("Adopt "))
    visitor.click(label).opened.clear()


def run_sql(query, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("predictions", database, index=False)
        return pd.read_sql(query, database)["action"].to_numpy()


def number(text):
    return float(re.sub(r"[,+]", "", text).replace("−", "-"))


def plain(markup):
    return html.unescape(re.sub(r"<[^>]*>", " ", markup)).strip()


def of_html(markup):
    """The headline, the first table's rows by name, and all the words."""
    (headline,) = re.findall(r'data-testid="answer">(.*?)</p>', markup)
    table = re.search(r'aria-label="Today and Proposed".*?<tbody>(.*?)</tbody>', markup, re.DOTALL)
    rows = [re.findall(r"<t[hd][^>]*>([^<]*)", row) for row in table[1].split("</tr>")[:-1]]
    return plain(headline), {name: [*map(number, cells)] for name, *cells in rows}, plain(markup)


def of_slides(data):
    _cover, *slides = Presentation(io.BytesIO(data)).slides
    shapes = [shape for slide in slides for shape in slide.shapes]
    texts = [shape.text for shape in shapes if shape.has_text_frame]
    tables = [
        [[cell.text for cell in row.cells] for row in shape.table.rows]
        for shape in shapes
        if shape.has_table
    ]
    rows = {name: [*map(number, cells)] for name, *cells in tables[0][1:]}
    return texts[0], rows, f"{texts} {tables}"


def of_workbook(data):
    book = openpyxl.load_workbook(io.BytesIO(data))
    said = list(book["Decision"].values)
    rows = {row[0]: list(row[-3:]) for row in book["Today and Proposed"].values}
    return next(line for item, line in said if item == "Decision"), rows, str(said)


PROJECTS = {
    "one cutoff": Project(seed=1, amounts=False),
    "one cutoff, weights, held out, another model": Project(
        seed=2, weight=True, held_out=True, today_model="old"
    ),
    "a band, a volume, another model": Project(seed=3, band=True, volume=40_000, today_model="old"),
    "groups, weights": Project(seed=4, groups=True, weight=True),
    "both, held out, a volume": Project(seed=5, band=True, groups=True, held_out=True, volume=9000),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_the_same_rule_and_the_same_money_everywhere(name):
    project = PROJECTS[name]
    visitor, file = project.decide(), project.file
    page = "".join(block.proto.body for block in visitor.app.main.get("html"))
    box = visitor.widget("Current cutoff").value
    lists = {
        zone: pd.read_csv(io.BytesIO(visitor.download(f"Download whom to {zone}").data))
        for zone in ("approve", "review")[: 1 + project.band]
    }
    memo, slides, workbook, sql = (
        visitor.go("hand_over").open("code").download(f"Download the {what}").data
        for what in ("memo", "slides", "workbook", "SQL")
    )
    decision = Decision.from_bytes(visitor.download("Save the decision").data)
    shown = {
        "Decide": of_html(page),
        "memo": of_html(memo.decode().partition("<script")[0]),
        "slides": of_slides(slides),
        "workbook": of_workbook(workbook),
    }
    result, policy, headline = project.in_python(), decision.plan.policy, shown["Decide"][0]

    # The rule
    zones = run_sql(sql.decode(), file)
    assert (policy.has_band, bool(policy.groups)) == (project.band, project.groups)
    assert len(set(zones)) == 2 + project.band
    for own in (decision, result.decision):
        assert own.apply(file)["action"].tolist() == zones.tolist()
    choosing = project.rows("choose", shared=False).index
    for zone, listed in lists.items():
        assert sorted(listed["id"]) == choosing[zones[choosing] == zone].tolist()
    either_side = pd.DataFrame({"pd_new": float(box) - np.array([0, 1e-6]), "channel": None})
    assert (run_sql(sql.decode(), either_side) == "decline").tolist() == [True, False]
    assert box in re.findall(r"\d\.\d+", headline)
    cutoffs = {x for _, own in policy.rules for x in vars(own).values() if x and math.isfinite(x)}
    for where, (said, _, words) in shown.items():
        assert said == headline, where
        if where != "Decide" or not project.groups:  # there, each group's are folded away
            assert cutoffs <= set(map(float, re.findall(r"\d\.\d+", words))), where

    # The money
    rows = project.rows()
    rules = project.today(rows, TODAY), zones[rows.index]
    old, new = (rows["mass"] @ project.pay(rows, one) for one in rules)
    before, after = (rows["mass"] @ (one == "approve") for one in rules)
    for where, (_, table, _) in shown.items():
        rounding = 1e-6 if where == "workbook" else 0.5 + 1e-6
        assert table["Profit"] == approx([old, new, new - old], abs=rounding), where
        approved = table["Approved (outright)" if result.policy.has_band else "Approved"]
        assert approved == approx([before, after, after - before], abs=rounding), where
    assert result.gain.value == approx(new - old)
    size, millions = re.search(r"about ([\d,.]+)(M?) more than today", headline).groups()
    roundings = [approx(float(f"{new - old:.{digits}g}")) for digits in (2, 3, 4)]
    assert number(size) * (1e6 if millions else 1) in roundings
    assert ("held-out" in headline) == project.held_out
