"""Decisions of every form, each with a table of awkward rows to run it on."""

import csv
import io
import math
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cutoff_app.render.csv import decided_csv
from cutoff_app.render.rules import RuleText
from metrics_core import Roles, Score, read_predictions
from metrics_core.analysis import TierPlan
from metrics_core.analysis.pricing import Offer
from metrics_core.base import cached_property
from metrics_core.choice import Cutoffs, Policy
from metrics_core.decision import Applied
from metrics_core.intake import Source, read_tables
from metrics_core.money import Review
from metrics_core.wording import Nouns
from tests.support import changed, opened, recalibrated

TIER_EDGES = (0.29, 0.7)
TIERS = ("A's \\", '"B"\n; DROP', "優")
EDGES = [0.07, 0.29, 0.3, 0.45, 0.5, 0.7]
P = [0.0, *(round(edge + step, 2) for edge in EDGES for step in (-0.01, 0, 0.01)), 1.0, None]
CLOSE = [round(edge + step, 7) for edge in (0.29, 0.7) for step in (-1e-7, 1e-7)]
LONG = [0.1 + 0.2, 0.12345678901234568, 0.9876543210987654, 0.5118216247002567]
BAND = Policy(Cutoffs(0.7, 0.29))
WORDS = [
    "Web",
    " WEB ",
    "web\xa0",
    "wéb",
    "Île",
    "ÎLE",
    "île",
    "o'k \\",
    "a  b",
    "a b",
    "new",
    None,
]


@dataclass
class Case:
    columns: dict[str, tuple[str, list]]
    """By header, the kind of column that a database holds it in, and the cells."""
    policy: Policy = BAND
    score: Score = field(default_factory=lambda: Score("s"))
    method: str | None = None
    roles: dict = field(default_factory=dict)
    nouns: Nouns = field(default_factory=Nouns)
    is_parquet: bool = False
    later: dict[str, list] = field(default_factory=dict)
    """Further rows, which the decision was not made on."""
    decided: int = 0
    """How many of those, the first, get a decision."""
    unpacked: dict[str, tuple[str, list]] = field(default_factory=dict)
    """What SQL and Excel read in place of a vector."""
    not_for: tuple[str, ...] = ()

    def source(self, columns):
        if self.is_parquet:
            kinds = {"real": pa.float32(), "double": pa.float64()}
            arrays = {name: pa.array(cells, kinds.get(k)) for name, (k, cells) in columns.items()}
            pq.write_table(pa.table(arrays), stream := io.BytesIO())
            return Source("data.parquet", stream.getvalue())
        rows = zip(*(cells for _, cells in columns.values()), strict=True)
        csv.writer(text := io.StringIO()).writerows([columns, *rows])
        return Source("data.csv", text.getvalue().encode())

    @cached_property
    def study(self):
        """On the rows ten times over, with outcomes that follow their order."""
        rows = len(next(iter(self.columns.values()))[1])
        chance = np.tile(np.linspace(0.02, 0.98, rows), 10)
        y = (np.random.default_rng(0).random(len(chance)) < chance).astype(int).tolist()
        columns = {name: (kind, cells * 10) for name, (kind, cells) in self.columns.items()}
        roles = Roles("y", "1", scores=(self.score,), **self.roles)
        study = opened(read_predictions(self.source({"y": ("int", y), **columns}), roles=roles))
        study = recalibrated(study, self.method) if self.method else study
        return changed(
            study,
            policy=self.policy,
            review=Review(1, 0.9, 0.1),
            trade="credit",
            nouns=self.nouns,
            tiers=TierPlan(TIER_EDGES, tuple(map(Offer, TIERS, range(3)))),
            sections=("tiers",),
        )

    @cached_property
    def stored(self):
        """The new table, numbered."""
        both = {
            n: (kind, cells + self.later.get(n, [])) for n, (kind, cells) in self.columns.items()
        }
        return {"id": ("int", list(range(len(next(iter(both.values()))[1])))), **both}

    @property
    def in_database(self):
        return self.stored | self.unpacked

    @cached_property
    def table(self):
        return read_tables([self.source(self.stored)], None, None, keep_rows=True)

    @cached_property
    def text(self):
        return RuleText(self.study.evaluate().decision, self.table)

    @cached_property
    def applied(self):
        """The names of the three columns that `apply` adds, and then each row's cells."""
        listed = decided_csv(self.text.decision, self.table, Applied.of(self.text.rule, self.table))
        rows = csv.reader(io.StringIO(listed.decode("utf-8-sig"), newline=""))
        return [tuple(row[-3:]) for row in rows]


def each(change, values=P):
    return [None if value is None else change(value) for value in values]


def doubles(values=P):
    return {"s": ("double", values)}


def by_group(
    kind, cells, names, values=(0.06, 0.07, 0.29, 0.3, 0.45, 0.7, None), held="double", **more
):
    own = [Cutoffs(0.3), Cutoffs(0.45, 0.07), Cutoffs(math.inf), Cutoffs(math.inf, -math.inf)]
    columns = {"s": (held, [value for value in values for _ in cells])}
    policy = Policy(Cutoffs(0.7, 0.29), "g", tuple(zip(names, own, strict=False)))
    return Case(columns | {"g": (kind, cells * len(values))}, policy, **more)


def named(header, **more):
    return Case({header: ("double", P)}, Policy.at(0.29), Score(" ".join(header.split())), **more)


def confidence(kind, **more):
    columns = {
        "s": (kind, [*each(lambda p: round(max(p, 1 - p), 2)), 0.9]),
        "guess": ("int", [*each(lambda p: int(p >= 0.5)), None]),
    }
    score = Score("s", form="confidence", predicted="guess", about="1")
    return Case(columns, Policy(Cutoffs(0.45, 0.07)), score, **more)


def classes(kind, cells, **more):
    return Case({"s": (kind, cells)}, Policy.at(0.5), Score("s", form="class", about="1"), **more)


def among(conditions, kind, cells, outside, policy=BAND, values=(0.07, 0.29, 0.7), **more):
    """Made where the cells meet the conditions, and run on those `outside` too."""
    columns = doubles([value for value in values for _ in cells])
    return Case(
        columns | {"g": (kind, cells * len(values))},
        policy,
        roles={"where": conditions},
        later={"s": [0.9] * len(outside), "g": outside},
        **more,
    )


def measured(cells, policy, score=None, **more):
    """Text, to which a later file adds limits and infinities in every spelling."""
    later = ["<0.1", " < 9 ", "≤1", "<=2", "＜0.6", "<LOD", "-Inf", "−∞"]
    later += [">0.9", "≥ 1", ">=0", "＞6", "Inf", "+Infinity", "∞"]
    more |= {"later": {"s": [*later, "<NA>", "＜不明＞", "info"]}, "decided": len(later)}
    return Case({"s": ("text", cells)}, policy, score or Score("s"), **more)


def in_points(points, later):
    return Case({"s": ("int", points)}, Policy.at(520), Score("s", "lower"), later={"s": later})


LOGITS = [-900.0, -2.5, -0.9, -0.8, 0.0, 0.25, 0.8, 0.9, 900.0, None]
OTHERS = [900.0, 0.0, 0.0, 0.0, 0.0, 0.25, 0.0, 0.0, -900.0, 1.0]
AROUND_LONG = sorted(x for e in LONG for x in (math.nextafter(e, 0), e, math.nextafter(e, 1)))
POINTS = each(lambda p: 800 - round(500 * p))
IN_PERCENT = each(lambda p: round(100 * p))

CASES = {
    "one cutoff": Case(doubles(), Policy.at(0.29)),
    "nobody": Case(doubles(), Policy.at(math.inf)),
    "a band": Case(doubles(sorted(P[:-1] + CLOSE)), nouns=Nouns(act="block", review="l'équipe")),
    "a band under lower": Case(doubles(), Policy(Cutoffs(0.29, 0.7)), Score("s", "lower")),
    "long cutoffs": Case(
        doubles(AROUND_LONG),
        Policy(Cutoffs(LONG[2], LONG[1])),
        not_for=("excel",),  # which compares fifteen digits
    ),
    "a widened float32": Case(doubles([0.1, 0.28999999165534973, 0.699999988079071, 0.8])),
    "a real column": Case({"s": ("real", sorted(P[:-1] + CLOSE))}),
    "float32 scores": Case({"s": ("real", P)}, is_parquet=True),
    "NaN and infinity": Case(
        doubles(),
        later={"s": [math.inf, -math.inf, math.nan]},
        decided=2,
        not_for=("mysql", "excel"),
    ),
    "infinite margins": Case(
        {"s": ("real", [-math.inf, -2.5, 0.3, 0.7, 4.0, math.inf])},
        is_parquet=True,
        not_for=("mysql", "excel"),
    ),
    "limits": measured(["<0.6", "0.6", "2.5", "6", ">6"], Policy(Cutoffs(6, 0.6))),
    "cutoffs that limits hide": measured(["<0.6", "0.6", "6", ">6"], Policy(Cutoffs(6.5, 0.3))),
    "cutoffs past the limits": measured(["<0.6", "0.6", "6", ">6"], Policy(Cutoffs(9, -1))),
    "new limits": measured(["-2.5", "0.6", "2.5", "6"], Policy(Cutoffs(40, -30))),
    "new limits on probabilities": measured(each(str), Policy(Cutoffs(1, 0))),
    "new limits on points": measured(each(str, POINTS), Policy.at(520), Score("s", "lower")),
    "limits in percent": measured(["<5%", "7%", "29%", "70%", ">95%"], BAND),
    "limits on percentages": measured(["<5", "7", "70", ">95"], BAND, Score("s", form="percent")),
    "recalibrated limits": measured(["<0.6", "1", "2", "6", ">6"], BAND, method="logistic"),
    "limits by group": by_group(
        "text", ["a", "b", "c", "d", None], "abcd", ("<0.1", "0.3", ">0.8"), "text"
    ),
    "limits in a population": Case(
        {"s": ("text", ["0.1", "0.3", ">0.8"]), "g": ("text", [*"aaa"])},
        roles={"where": ("g=a",)},
        later={"s": ["<0.1", ">0.8"], "g": [*"ab"]},
        decided=1,
    ),
    "infinity in a population of scores": Case(
        doubles([0.29, 0.7]),
        roles={"where": ("s>0.1",)},
        later={"s": [math.inf]},
        not_for=("mysql",),
    ),
    "grades": Case(
        {"s": ("text", ["Very low", "very  low", " LOW", "élevé", "très élevé", "n/a", None])},
        Policy(Cutoffs(4, 2)),
        later={"s": ["Low", "medium", "ÉLEVÉ", "3", "<1"]},
        decided=1,
    ),
    "grades by group": Case(
        {"s": ("text", ["低", "中", "高"] * 2), "g": ("text", [*"aaabbb"])},
        Policy(Cutoffs(3), "g", (("a", Cutoffs(2)),)),
    ),
    "a missing code": Case(doubles(), Policy.at(0.29), later={"s": [-999.0]}),
    "two codes": Case(doubles([-999.0, *P, 9999.0]), Policy.at(0.29)),
    "codes among points": in_points([-999, *POINTS, 9998], [-1, 9999]),
    "new codes among points": in_points(POINTS, [-999, 0, 9999]),
    "new codes from 0 to 100": Case(
        doubles(each(lambda p: round(99.5 * p, 3))), Policy.at(29), later={"s": [-1.0, 999.0]}
    ),
    "a code among percentages": Case(
        {"s": ("int", [-1, *IN_PERCENT])}, score=Score("s", form="percent")
    ),
    "a code among classes": classes("int", [0, 1, None, 1], later={"s": [-999]}),
    "a population": among(
        ("g=card,Île de Ré",), "text", ["card", " CARD ", "ÎLE DE RÉ"], ["loan", "cards", "", None]
    ),
    "all but some": among(("g!=loan,",), "text", ["card", "Lease"], ["Loan ", "n/a", "", None]),
    "a population of truths": among(("g=yes",), "bool", [True], [False, None]),
    "a population of numbers": among(("g=3,3.5",), "double", [3.0, 3.5], [30.0, 0.0, None]),
    "a range in a real column": among(
        ("g>=0.7", "g<=0.8"), "real", [0.7, 0.75, 0.8], [0.69, 0.81, None]
    ),
    "an open range": among(("g>0.1", "g<0.7"), "real", [0.11, 0.69], [0.1, 0.7, None]),
    "a range of sums": among(
        ("g>=1000",), "text", ["$1,000", "$2,500.50"], ["$999", "n/a", None], not_for=("excel",)
    ),
    "groups within a population": among(
        ("g!=loan",),
        "text",
        ["web", "shop"],
        ["loan"],
        Policy(Cutoffs(0.7), "g", (("web", Cutoffs(0.29)),)),
    ),
    "a population of scores": Case(
        doubles([0.29, 0.3, 0.7]), roles={"where": ("s>0.1",)}, later={"s": [0.1, 0.05]}
    ),
    "words for missing": Case(
        {"s": ("text", [*each(str), "n/a", "", "-", "0.7 or so"])}, not_for=("excel",)
    ),
    "decimal commas": Case(
        {"s": ("text", each(lambda p: str(p).replace(".", ",")))}, not_for=("excel",)
    ),
    "percent": Case({"s": ("int", IN_PERCENT)}, score=Score("s", form="percent")),
    "percent signs": Case(
        {"s": ("text", [*each("{}%".format, IN_PERCENT), " 70 %", "n/a", "", "0"])},
        Policy.at(0.07),
    ),
    "confidence": confidence("double"),
    "confidence in a real column": confidence("real"),
    "classes": classes("int", [0, 1, None, 1]),
    "true and false": classes("bool", [False, True, None, True]),
    "True and False as text": classes("text", ["False", "True", "NA", None, " TRUE"]),
    "a vector": Case(
        {"s": ("text", each(lambda p: f"[{round(1 - p, 2)}, {p}]"))},
        score=Score("s", form="vector", element=1, about="1"),
        unpacked={"s_1": ("double", P)},
    ),
    "logits": Case(
        {"s": ("double", LOGITS), "z": ("double", OTHERS)},
        Policy(Cutoffs(0.7, 0.5)),
        Score("s", form="logits", against="z", about="1"),
    ),
    "codes among logits": Case(
        {"s": ("double", LOGITS), "z": ("double", OTHERS)},
        score=Score("s", form="logits", against="z", about="1"),
        later={"s": [-999.0, 0.5], "z": [-999.0, -999.0]},
    ),
    "logits in a vector": Case(
        {"s": ("text", [f"[{b} {a}]" for a, b in zip(LOGITS[:-1], OTHERS, strict=False)])},
        score=Score("s", form="logits", element=1, about="1"),
        unpacked={"s_1": ("double", LOGITS[:-1]), "s_other": ("double", OTHERS[:-1])},
    ),
    "logistic": Case(doubles(), method="logistic"),
    "isotonic": Case({"s": ("real", P)}, method="isotonic", is_parquet=True),
    "recalibrated points": Case({"s": ("int", POINTS)}, BAND, Score("s", "lower"), "logistic"),
    "models in rows": Case(
        {"s": ("double", P), "model": ("text", ["forest"] * len(P))},
        score=Score("forest", source="s", model="forest"),
        roles={"model_column": "model"},
        later={"s": [0.9, 0.9], "model": ["tree", None]},
    ),
    "groups": by_group("text", WORDS, ["web", "Île", "O'K \\", "a  b"]),
    "numbered groups": by_group("double", [3.0, 30.0, 3.5, 4.0, None], ["3", "3.5"]),
    "true and false groups": by_group("bool", [True, False, None], ["true"]),
    "a table with action": Case(doubles() | {"action": ("text", ["x"] * len(P))}, Policy.at(0.3)),
    "a doubled space": named("my  score"),
    "a trailing space": named("score "),
    "a no-break space": named("my\xa0score"),
    "quotes in a name": named('select "it"; -- o\'k `x` y'),
}
