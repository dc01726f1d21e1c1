"""Which columns hold models, which of them comes first, and how sure that is."""

from dataclasses import dataclass, replace

import numpy as np

from metrics_core.base import Finding, listing, msg, plural, quoted, together
from metrics_core.intake.infer.outcome import Fit, class_named
from metrics_core.intake.infer.roles import Candidate, Doubt, Note, Score, UnsureError
from metrics_core.intake.infer.score_forms import ROUNDING, ScoreReader
from metrics_core.intake.table import names
from metrics_core.intake.table.column import (
    Column,
    class_codes,
    class_count,
    classes_of,
    has_classes,
    has_draws,
)
from metrics_core.intake.table.table import CASE_COUNT
from metrics_core.numeric import Array

_NAMED = 3
"""The least rank of a column that is named like a score."""
_ALIKE, _TWINS = 0.3, 0.8
"""Rank correlations: of a likely second model, and of one that is hardly a mere feature."""
_MOST_WEIGHED = 200


def score_candidates(columns: list[Column]) -> list[Column]:
    """The columns that could be a model's output, likeliest first."""
    ranked = {column: rank for column in columns if (rank := _rank(column))}
    return sorted(ranked, key=lambda column: -ranked[column])


def likeliest(candidates: list[Column]) -> list[Column]:
    """Those that look about as much like a score as the first does, whatever the outcome."""
    top = _rank(candidates[0]) if candidates else 0
    return [c for c in candidates if _rank(c) >= min(top, max(_NAMED, top - 1))]


def _rank(column: Column) -> int:
    """How much a column looks like a score, by its name and its range: from 0 to 5."""
    name = column.name
    is_output = name in names.PROBABILITY or name in names.PREDICTED
    is_named = is_output or name in names.SCORE
    if column.vector_length > 1:
        total = sum(
            column.sample.element(i).sample_values for i in range(min(column.vector_length, 20))
        )
        if np.nanmax(np.abs(total - 1), initial=0) < ROUNDING:
            return 5
        return 3 if name in names.LOGIT else 2 if is_named else int(column.vector_length == 2)
    if not column.is_numeric or column.is_id or column.is_constant or name == CASE_COUNT:
        return 0
    if names.words(name) == ("hat",) or (has_draws(column) and not is_named):  # R's leverage
        return 0
    if has_classes(column) and class_count(column) <= 2:
        return 0
    if _is_suspect(column):
        # One word of a long name proves little, but a spread or a threshold has a narrow range.
        is_wide = column.is_probability and np.ptp(column.known_values) > 0.5
        return 2 * (is_wide and len(names.words(name)) > 1 and column.distinct_in_sample > 20)
    if column.is_probability:
        return 5 if is_output else 4 if is_named else 2
    has_other_role = column.is_money or any(
        name in kind for kind in (names.AMOUNT, names.WEIGHT, names.COUNT, names.TRUTH)
    )
    if has_classes(column) and (name in names.OUTCOME or name in names.PREDICTED):
        return int(name in names.SCORE) * 3
    if is_named and not column.is_money:
        return 3 + is_output
    return int(not has_other_role and not column.is_date)


def _is_suspect(column: Column) -> bool:
    """Named like an error or a weight."""
    is_named = any(column.name in k for k in (names.PROBABILITY, names.PREDICTED, names.SCORE))
    return column.name in names.DIAGNOSTIC or (column.name in names.WEIGHT and not is_named)


@dataclass(frozen=True, eq=False)
class _Claim:
    """A column's evidence for being a model: how it looks, and how it fits the outcome."""

    column: Column
    score: Score
    values: Array
    rank: int
    fit: Fit

    @property
    def points(self) -> float:
        return self.rank + 1.25 * self.fit.is_clear + self.fit.strength

    @property
    def candidate(self) -> Candidate:
        named = msg("It is named like a score.") if self.rank >= _NAMED else ""
        evidence = together([named, self.fit.evidence])
        return Candidate.of(self.column, {"scores": (self.score,)}, evidence)


def guess_scores(reader: ScoreReader, candidates: list[Column]) -> tuple[list[Score], list[Note]]:
    """The models among the candidates, and notes on the guess. Raises `UnsureError` if unclear."""
    claims = _weigh_columns(reader, _of_this_outcome(reader, candidates))
    if reader.answers and all(claim.rank < _NAMED for claim in claims):
        # A model's own answer follows from its score, so what it does not follow from is a feature.
        answer, about = next(iter(reader.answers.items()))
        fits = {claim: Fit.of(answer, [claim.values]) for claim in claims}
        behind = [c for c, fit in fits.items() if fit.strength > 0.45 and c.rank > 1]
        if not behind and (class_count(answer) > 1 or all(c.rank == 1 for c in claims)):
            return [Score(answer.name, form="class", about=about)], _left_out(claims)
        claims = [*behind, *(c for c in claims if c not in behind and c.fit.is_clear)] or claims
    if not claims:
        raise _no_score(reader)
    if claims[0].rank == 1 and len(claims) > 1:
        claims.sort(key=lambda claim: -claim.points)
        reason = msg(
            "It is unclear which column holds the score: it could be {columns}. Choose one or "
            "more.",
            columns=listing(claim.column.name for claim in claims),
        )
        raise UnsureError(Doubt("score", reason, _offered(claims)), "score")
    models = _in_order(reader, _models(claims))
    others = [claim for claim in claims if claim not in models]
    return [claim.score for claim in models], _doubts(models, others) or _left_out(others)


def _of_this_outcome(reader: ScoreReader, candidates: list[Column]) -> list[Column]:
    """Less the scores named for another class of several, or for another outcome."""
    label = reader.label
    if len(reader.classes.labels) > 2:
        return [c for c in candidates if class_named(c.name, label) == reader.place] or candidates
    if not any(_is_named_after(column, label) for column in candidates):
        return candidates
    role_words = {word for word in names.words(label.name) if word not in _subject(label)}
    siblings = [
        column
        for column in reader.columns
        if column is not label
        and column not in (*candidates, *reader.answers, *reader.other_answers)
        and role_words <= set(names.words(column.name))
        and column.distinct_in_sample <= 3
    ]
    return [
        column
        for column in candidates
        if _is_named_after(column, label) or not any(_is_named_after(column, s) for s in siblings)
    ]


def _subject(outcome: Column) -> tuple[str, ...]:
    """What an outcome's name is about: "toxic" for "true_toxic"."""
    words = names.words(outcome.name)
    return tuple(w for w in words if w not in names.TRUTH and w not in names.OUTCOME and w != "is")


def _is_named_after(score: Column, outcome: Column) -> bool:
    subject = _subject(outcome) or names.words(outcome.name)
    return len("".join(subject)) > 2 and names.contains(names.words(score.name), subject)


def _weigh_columns(reader: ScoreReader, candidates: list[Column]) -> list[_Claim]:
    """One for each distinct model, by rank."""
    pairs = reader.logit_pairs(candidates)
    paired = {score.against for score in pairs.values()}
    sure = likeliest(candidates)
    scores = {
        column: pairs.get(column) or _as_score(reader, column, is_likely=column in sure)
        for column in candidates[: max(len(sure), _MOST_WEIGHED)]
        if column.name not in paired and (column in sure or not column.vector_length)
    }
    distinct = reader.distinct_models(scores) if len(scores) <= _MOST_WEIGHED else None
    claims = []
    for column, score in scores.items():
        if distinct is None or column.name in distinct:
            values = reader.sample(column, score)
            rank = max(_rank(column), _NAMED * (column in pairs))
            claims.append(_Claim(column, score, values, rank, reader.fit(values)))
    claims.sort(key=lambda claim: -claim.rank)
    return [claim for claim in claims if not _is_error(reader, claim, claims)]


def _as_score(reader: ScoreReader, column: Column, *, is_likely: bool) -> Score:
    """Working out a form can read the whole column, which a mere feature is not worth."""
    if is_likely or _rank(column) > 1:
        return reader.completed(Score(column.name), column)
    return Score(column.name, form="plain")


def _is_error(reader: ScoreReader, claim: _Claim, claims: list[_Claim]) -> bool:
    """Whether a suspect column says nothing, or follows from the outcome and another score."""
    if not _is_suspect(claim.column):
        return False
    codes = classes_of(reader.label.sample).codes
    rows = codes == np.bincount(codes[codes >= 0], minlength=1).argmax()
    others = (one for one in claims if not _is_suspect(one.column))
    follows = any(_rank_correlation(one.values[rows], claim.values[rows]) > 0.99 for one in others)
    return follows or not claim.fit.is_clear or claim.fit.auc < 0.5


def _models(claims: list[_Claim]) -> list[_Claim]:
    """The likeliest columns, and the less likely ones that behave as they do."""
    top = claims[0].rank
    likely = [claim for claim in claims if claim.rank >= min(top, max(_NAMED, top - 1))]
    lead = max(likely, key=lambda claim: claim.points)
    surest = max((claim.rank for claim in likely if claim.fit.is_clear), default=0)

    def is_model(claim: _Claim) -> bool:
        is_expected = claim in likely or claim.column.name in names.INCUMBENT
        if claim is lead or (is_expected and claim.rank >= _NAMED):
            return not (claim.fit.is_absent and claim.rank < surest)
        if claim.rank == 1 or (surest and claim.fit.is_absent):
            return False
        least = (2 if claim.rank >= _NAMED else 3) * claim.fit.noise
        is_as_good = claim.fit.strength > max(least, lead.fit.strength / 2)
        is_alike = _rank_correlation(lead.values, claim.values) >= _ALIKE
        return is_as_good or is_alike or (claim in likely and not surest)

    return [claim for claim in claims if is_model(claim)]


def _in_order(reader: ScoreReader, models: list[_Claim]) -> list[_Claim]:
    """The incumbent first, then those named after the outcome."""
    return sorted(
        models,
        key=lambda claim: (
            claim.fit.is_absent or (claim.rank < _NAMED and not claim.fit.is_clear),
            claim.column.name not in names.INCUMBENT,
            not _is_named_after(claim.column, reader.label),
        ),
    )


def _doubts(models: list[_Claim], others: list[_Claim]) -> list[Note]:
    first, name = models[0], quoted(models[0].column.name)
    fitting = [claim for claim in others if claim.fit.is_clear]
    if first.rank < _NAMED:
        # With no name to go by, a feature that the model uses fits the outcome too.
        rivals = [c for c in models[1:] if _rank_correlation(first.values, c.values) < _TWINS]
        rivals += [c for c in fitting if c.fit.strength > first.fit.strength]
    elif any(claim.fit.is_likely for claim in models):
        # Beside hardly any features, a column that fits about as well is likely to be a model.
        rivals = [
            c for c in fitting if len(others) <= 2 and c.fit.strength > 0.8 * first.fit.strength
        ]
    else:
        rivals = fitting
    if rivals:
        rivals.sort(key=lambda claim: -claim.points)
        reason = msg(
            "Took {column} as the score. A model’s scores could also be in {others}.",
            column=name,
            others=listing((claim.column.name for claim in rivals), 5),
        )
        both = tuple(claim.score for claim in dict.fromkeys((*models, rivals[0])))
        all_of = Candidate(
            msg("Compare {columns}", columns=listing((s.column for s in both), 4)), {"scores": both}
        )
        kept = models if rivals[0] not in models else models[:1]
        own = replace(first.candidate, change={"scores": tuple(claim.score for claim in kept)})
        offered = (own, *_offered(rivals), all_of)
        return [Doubt("score", reason, offered, first.column.name)]
    if first.rank < _NAMED and not first.fit.is_likely and not first.column.unnamed:
        reason = msg(
            "Took {column} as the score, though neither its name nor the outcomes suggest it. If "
            "it is not a model’s output, choose the score, or add a file that holds it.",
            column=name,
        )
        return [Doubt("score", reason, _offered([*models, *others]), first.column.name)]
    return []


def _offered(claims: list[_Claim]) -> tuple[Candidate, ...]:
    return tuple(claim.candidate for claim in claims[:6])


def _left_out(others: list[_Claim]) -> list[Note]:
    could_be = [c.column.name for c in others if c.rank >= _NAMED or c.fit.is_clear]
    if not could_be:
        return []
    message = plural(
        "{columns} is not read as a model. If it is one, add it as a score.",
        "{columns} are not read as models. If any is one, add it as a score.",
        len(could_be),
        columns=listing(could_be, 8),
    )
    return [Finding("score_left_out", message, could_be[0])]


def _rank_correlation(first: Array, second: Array) -> float:
    """The size of the rank correlation, on the rows that have both."""
    pair = np.array([first, second])
    pair = pair[:, ~np.isnan(pair).any(axis=0)]
    if pair.shape[1] < 3:
        return 0
    return float(abs(np.min(np.corrcoef(pair.argsort().argsort()))))


def _no_score(reader: ScoreReader) -> UnsureError:
    columns = reader.columns
    sentences: list[str] = [
        msg("No column looks like a score: numbers that rise or fall with the outcome.")
    ]
    if constant := [column.name for column in columns if column.is_constant]:
        sentences.append(
            plural(
                "{columns} is the same on every row.",
                "{columns} are the same on every row.",
                len(constant),
                columns=listing(constant),
            )
        )
    named = (c for c in columns if c.name in names.SCORE or c.name in names.PROBABILITY)
    sentences += [_holds(column) for column in named if not column.is_numeric]
    sentences += [
        msg(
            "{column} holds {own}, which are not the outcome’s classes, {classes}.",
            column=quoted(answer.name),
            own=listing(classes_of(answer).labels),
            classes=listing(reader.classes.labels),
        )
        for answer in reader.other_answers[:1]
    ]
    candidates = [one for column in columns if (one := _as_answer(reader, column))]
    if candidates:
        maybe = listing((candidate.column for candidate in candidates), 5)
        sentences.append(msg("The model’s own answer may be in {columns}.", columns=maybe))
    sentences.append(
        msg(
            "The columns are {columns}. Choose the score, or add a file that holds it.",
            columns=listing((column.name for column in columns), 20),
        )
    )
    return UnsureError(Doubt("score", together(sentences), tuple(candidates)), "score")


def _holds(column: Column) -> str:
    if not column.examples:
        return msg("{column} holds nothing.", column=quoted(column.name))
    values = listing(column.examples[:2])
    return msg("{column} holds such text as {values}.", column=quoted(column.name), values=values)


def _as_answer(reader: ScoreReader, column: Column) -> Candidate | None:
    """A two-class column that goes with the outcome, read as a predicted class."""
    if column is reader.label or not has_classes(column) or class_count(column.sample) != 2:
        return None
    if not (fit := reader.fit(class_codes(column))).is_likely:
        return None
    about = classes_of(column.sample).labels[fit.auc > 0.5]
    meaning = msg(
        "{value} predicts {positive}.", value=quoted(about), positive=quoted(reader.positive)
    )
    change = {"scores": (Score(column.name, form="class", about=about),)}
    return Candidate.of(column, change, together([meaning, fit.evidence]))


def direction_doubts(reader: ScoreReader, scores: list[Score]) -> list[Doubt]:
    """A doubt if the first score seems to be about the other class. It is never turned unasked."""
    score = scores[0]
    column = next(column for column in reader.columns if column.name == score.column)
    if score.direction != "higher" or len(reader.classes.labels) != 2:
        return []
    name, other = quoted(column.name), quoted(reader.classes.labels[1 - reader.place])
    fit = reader.fit(reader.sample(column, score))
    if score.form == "class" and fit.is_clear and fit.auc < 0.5:
        reason = msg(
            "In {column}, {value} was read as predicting {positive}, but it mostly goes with "
            "{other}. If it predicts that, turn its direction to lower.",
            column=name,
            value=quoted(score.about),
            positive=quoted(reader.positive),
            other=other,
        )
    elif fit.auc < 0.5 and class_named(column.name, reader.label) == 1 - reader.place:
        reason = msg(
            "{column} seems to be about {other}, and the positive class is {positive}. If so, turn "
            "its direction to lower.",
            column=name,
            positive=quoted(reader.positive),
            other=other,
        )
    else:
        return []
    turned = (replace(score, direction="lower"), *scores[1:])
    candidates = (
        Candidate(msg("It is about {other}", other=other), {"scores": turned}, column.name),
        Candidate(msg("Read it as it stands"), {"scores": tuple(scores)}, column.name),
    )
    return [Doubt("direction", reason, candidates, column.name)]
