"""A guess at how to read a file: its candidates, their evidence, and when that is enough.

Where it is not, the guess becomes a `Doubt`, which is settled before any figure is shown.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from metrics_core.base.errors import InputError
from metrics_core.base.findings import Finding
from metrics_core.base.messages import Language, Text, listed, msg, plural, say, together

ENOUGH, LEAD = 1, 1.5
"""The points that a guess needs, and its lead over every other candidate."""
_OFFERED = 6

Subject = Literal[
    "sheet",
    "join",
    "split",
    "overlap",
    "models",
    "label",
    "positive",
    "score",
    "direction",
    "weight",
    "count",
    "scale",
    "copies",
    "dates",
    "several",
    "conflict",
    "rest",
]
QUESTIONS: dict[Subject, tuple[str, str]] = {
    "sheet": ("sheet_guessed", msg("Which sheet holds the predictions?")),
    "join": ("join_guessed", msg("Which rows of the files belong together?")),
    "split": ("roles_unsure", msg("Which rows should be used?")),
    "overlap": ("holdout_overlaps", msg("May a case be among the held-out rows too?")),
    "models": ("roles_unsure", msg("Are the rows of one model, or of several?")),
    "label": ("label_guessed", msg("Which column holds the outcome?")),
    "positive": ("positive_guessed", msg("Which class is the positive one?")),
    "score": ("roles_unsure", msg("Which column holds the score?")),
    "direction": ("direction_looks_reversed", msg("Which way does the score run?")),
    "weight": ("looks_like_weight", msg("Does a column hold sampling weights?")),
    "count": ("looks_like_count", msg("Does a column say how many cases each row stands for?")),
    "scale": ("scale_in_doubt", msg("Are the new scores on the decision’s scale?")),
    "copies": ("join_guessed", msg("Are these the same cases again?")),
    "dates": ("join_guessed", msg("Must the dates match too?")),
    "several": ("join_guessed", msg("Which row is each outcome for?")),
    "conflict": ("join_guessed", msg("Which outcomes are right?")),
    "rest": ("label_guessed", msg("Did the rest repay?")),
}
"""Each subject's question, and the finding that tells of a guess that was accepted."""
Spelling = Callable[[Mapping[str, Any]], str]
"""Writes reading options as a caller would type them."""


@dataclass(frozen=True)
class Clue:
    """One piece of evidence, which counts only if it holds."""

    holds: object
    points: float
    says: str = ""


@dataclass(frozen=True)
class Objection:
    """Something that, if it holds, keeps a candidate from being taken unasked."""

    holds: object
    says: str


Evidence = Sequence[Clue | Objection]


@dataclass(frozen=True, eq=False)
class Candidate:
    """One way to read a file, with what speaks for and against it."""

    title: str
    change: Mapping[str, Any]
    """Fields of `Roles`, or a "sheet" as a file's name and its own. A filter joins the others."""
    evidence: Evidence = ()
    column: str | None = None
    options: Mapping[str, Any] | None = None
    """The reading options that say the same, where they are not those of `change`."""

    @property
    def points(self) -> float:
        return sum(one.points for one in self._held(Clue))

    @property
    def support(self) -> str:
        """Sentences on what speaks for it."""
        return together(one.says for one in self._held(Clue))

    @property
    def objections(self) -> list[str]:
        return list(dict.fromkeys(one.says for one in self._held(Objection)))

    def _held(self, kind: type) -> list[Any]:
        return [one for one in self.evidence if isinstance(one, kind) and one.holds]


@dataclass(frozen=True, kw_only=True)
class Doubt(Finding):
    """A question that would change the figures. As a finding, it tells of the guess."""

    subject: Subject
    question: str
    why: str
    candidates: tuple[Candidate, ...] = field(compare=False)
    """Likeliest first."""
    is_guessed: bool = True
    """Whether the file was read by the first candidate. If not, no guess is reasonable."""

    @classmethod
    def of(
        cls,
        subject: Subject,
        why: str,
        candidates: Sequence[Candidate],
        *,
        is_guessed: bool = True,
        question: str = "",
    ) -> "Doubt":
        """It is about the first column that a candidate names. `question` rewords the subject's."""
        code, question = QUESTIONS[subject][0], question or QUESTIONS[subject][1]
        guess = _the_guess(candidates[0]) if is_guessed else ""
        return cls(
            code,
            together([question, guess, why]),
            next(filter(None, (one.column for one in candidates)), None),
            subject=subject,
            question=question,
            why=why,
            candidates=tuple(candidates),
            is_guessed=is_guessed,
        )

    @property
    def guess(self) -> Candidate:
        """The likeliest answer."""
        return self.candidates[0]


def weigh(
    subject: Subject,
    candidates: Sequence[Candidate],
    *,
    why: str = "",
    others: Iterable[Candidate] = (),
) -> tuple[Candidate, list[Finding]]:
    """The likeliest candidate, and a doubt unless it has enough points, a lead and no objection.

    `why` explains the lack of a lead in the subject's own words. `others` are offered
    as answers, and are never the guess.

    >>> named, fitting = (Candidate(t, {}, [Clue(True, n)]) for t, n in (("a", 3), ("b", 2)))
    >>> weigh("label", [named])[1]
    []
    >>> weigh("label", [fitting, named])[1][0].message
    'Which column holds the outcome? The guess: a. It could also be b.'
    """
    best, *rest = sorted(candidates, key=lambda one: -one.points)
    rivals = [one.title for one in rest if best.points - one.points < LEAD - 1e-9][:_OFFERED]
    reasons = best.objections
    if rivals and not reasons:
        reasons = [why or msg("It could also be {others}.", others=listed(rivals))]
    elif best.points < ENOUGH and not reasons:
        reasons = [msg("Neither its name nor its values suggest it.")]
    offered = [best, *rest[:_OFFERED], *others]
    return best, [Doubt.of(subject, together(reasons), offered)] if reasons else []


def doubts_in(findings: Iterable[Finding]) -> tuple[Doubt, ...]:
    """The findings that are questions, in the order of `QUESTIONS`."""
    doubts = dict.fromkeys(one for one in findings if isinstance(one, Doubt))
    return tuple(sorted(doubts, key=lambda doubt: list(QUESTIONS).index(doubt.subject)))


class UnsureError(InputError):
    """Questions that stop the work. The message gives the keywords that settle each."""

    doubts: Sequence[Doubt] = ()

    @classmethod
    def of(cls, doubts: Sequence[Doubt]) -> "UnsureError":
        error = cls(_asking(doubts, _as_keywords), column=doubts[-1].column)
        error.doubts = doubts
        return error

    def in_terms_of(self, spell: Spelling) -> str:
        """The message, with the options written by `spell`."""
        return _asking(self.doubts, spell)


def no_guess(subject: Subject, why: str, candidates: Sequence[Candidate]) -> UnsureError:
    """The error for a question that only the user can answer."""
    return UnsureError.of([Doubt.of(subject, why, candidates, is_guessed=False)])


def check_settled(findings: Iterable[Finding], *, yes: bool = False) -> None:
    """Raises `UnsureError` with every question among the findings, unless `yes` accepts them."""
    if not yes and (doubts := doubts_in(findings)):
        raise UnsureError.of(doubts)


def _as_keywords(options: Mapping[str, Any]) -> str:
    def written(value: Any) -> str:
        values = [str(one) for one in value] if isinstance(value, tuple) else [value]
        return repr(values if values[1:] else values[0] if values else "")

    return ", ".join(f"{name}={written(value)}" for name, value in options.items())


def _asking(doubts: Sequence[Doubt], spell: Spelling) -> str:
    """Each question over its answers, which start with the options that give them."""
    lines: list[tuple[str, str]] = []
    for doubt in doubts:
        lines.append(("", together([doubt.question, doubt.why])))
        typed = [spell(one.options or one.change) for one in doubt.candidates]
        for options, one in zip(typed, doubt.candidates, strict=True):
            is_guess = doubt.is_guessed and one is doubt.guess
            answer = _the_guess(one) if is_guess else msg("{answer}.", answer=one.title)
            lines.append(
                (f"  {options:{max(map(len, typed))}}   ", together([answer, one.support]))
            )
    if all(doubt.is_guessed for doubt in doubts):
        closing = plural(
            "The figures depend on this. Give the answer, or {yes} to take the guess.",
            "The figures depend on these. Give each answer, or {yes} to take the guesses.",
            len(doubts),
            yes=spell({"yes": True}),
        )
        lines.append(("", closing))
    return Text(partial(_in_lines, tuple(lines)))


def _the_guess(candidate: Candidate) -> str:
    return msg("The guess: {answer}.", answer=candidate.title)


def _in_lines(lines: tuple[tuple[str, str], ...], to: Language) -> str:
    return "\n".join(start + say(line, to) for start, line in lines)
