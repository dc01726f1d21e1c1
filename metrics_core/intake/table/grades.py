"""Grades in words that have an order: low to high, green to red, A to G, and “1 - low”."""

import re
from collections.abc import Callable, Sequence

from metrics_core.intake.table import names
from metrics_core.intake.table.ends import cell_key

Grades = tuple[tuple[str, float], ...]
"""Each spelling, as a `cell_key`, with its number. The lowest come first."""

GRADE = names.Vocabulary(
    "*grade grades *rating* risk* *risiko* risque riesgo risco note bonität* calificación "
    "*格付* *等級* *等级* *评级* *ランク* *グレード* *リスク* *风险*"
)

_LEVELS = {
    -9: "no kein keine aucun ninguno nenhum brak なし 無 无",
    -8: "negligible minimal lowest 最低",
    -3: "low lo l mild minor unlikely niedrig(e[rs]?)? gering(e[rs]?)? faible bas basse baj[oa] "
    "baix[oa] nisk(i|a|ie) 低い?",
    0: "medium med mid m middle moderate average possible intermediate mittel mittlere[rs]? mäßig "
    "moyen(ne)? modérée? m[eé]di[oa] moderad[oa] średni[ae]? 中 中等 中程度 普通",
    1: "elevated erhöht(e[rs]?)?",
    3: "high hi h major likely hoch hohe[rs]? [eé]lev[eé]e? haute? forte? alt[oa] elevad[oa] "
    "wysok(i|a|ie) 高い?",
    7: "severe",
    8: "critical extreme highest kritisch critique cr[ií]tic[oa] krytyczn[yae] 最高",
}
_DEGREES = {
    1: "",
    2: "extremely extrem extrêmement 極めて 極 极",
    1.5: "very v sehr tr[eè]s muy muito bardzo 非常に? とても 很",
    0.7: "somewhat fairly rather slightly moderately eher plutôt assez やや 较 較",
}
_LIGHTS = {
    0: "green grün vert verde zielony 緑 青 绿",
    1: "yellow amber gelb jaune amarillo ámbar amarelo żółty 黄",
    2: "orange naranja laranja 橙",
    3: "red rot rouge rojo vermelho czerwony 赤 红",
}
_FILLER = re.compile(r"risk|risiko|risque|riesgo|risco|ryzyko|リスク|风险|色|[\W_]")
_LETTERS = re.compile(r"([a-g])(\1{0,2}|a{1,2}) ?([1-5]?)([-+]?)")
_RANKED = re.compile(r"\(?(\d{1,2})( ?[-–_.:)=] ?| \(| |)([^\W\d_].*)")


def _found(word: str, table: dict[int, str] | dict[float, str]) -> float | None:
    found = (key for key, words in table.items() if re.fullmatch("|".join(words.split()), word))
    return next(found, None)


def _level(text: str) -> float | None:
    """One word, one with a degree such as “very”, or two such as “medium-high”."""
    word = _FILLER.sub("", text)
    for cut in range(min(len(word), 13)):
        if (last := _found(word[cut:], _LEVELS)) is None:
            continue
        if degree := _found(word[:cut], _DEGREES):
            return degree * last
        first = _found(word[:cut].removesuffix("to"), _LEVELS)
        if first is not None and 0 in (first, last) and (len(word) > 3 or not word.isascii()):
            return (first + last) / 2
    return None


def _light(text: str) -> float | None:
    return _found(_FILLER.sub("", text), _LIGHTS)


def _letter(text: str) -> float | None:
    """A before B, AAA before AA, A1 before A2, and A+ before A."""
    if not (match := _LETTERS.fullmatch(text.replace("−", "-"))):
        return None
    first, more, digit, sign = match.groups()
    return 1000 * ord(first) - 100 * len(more) + 10 * int(digit or 0) + ("+", "", "-").index(sign)


def _rank(text: str) -> float | None:
    """Before a bare space a number is a quantity, as in “2 years”, unless a level follows."""
    match = _RANKED.fullmatch(text)
    is_rank = match and (match[2].strip() or _level(match[3]) is not None)
    return int(match[1]) if match and is_rank else None


def grades_of(cells: Sequence[str], name: str) -> Grades:
    """The grades, if a column's distinct cells are all on one scale. They count from 1.

    >>> grades_of(["High", "n/a", "very low", "low"], "band")
    (('very low', 1.0), ('low', 2.0), ('high', 3.0))
    """
    texts = {cell_key(cell): names.plain(cell) for cell in cells}
    # "None" may be the lowest grade or a blank, and pandas writes it for the latter.
    texts = {key: text for key, text in texts.items() if text not in names.MISSING}
    scales: list[Callable[[str], float | None]] = [_rank, _level, _light]
    for scale in scales + [_letter] * (name in GRADE):
        places = {key: place for key, text in texts.items() if (place := scale(text)) is not None}
        order = sorted(set(places.values()))
        if len(places) == len(texts) and len(order) > 1:
            ranks = {k: p if scale is _rank else order.index(p) + 1 for k, p in places.items()}
            return tuple((k, float(ranks[k])) for k in sorted(ranks, key=lambda k: (ranks[k], k)))
    return ()
