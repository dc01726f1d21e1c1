"""How each kind of number is written, and read back when typed.

A figure is a message, so it takes the reader's marks and units when it is shown. Where thousands
are written at once, `Style.plain` gives the finished text directly.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache, partial
from typing import Literal

import numpy as np
from babel import Locale, numbers
from babel.dates import format_date, format_skeleton

from metrics_core.base import ENGLISH, InputError, Language, Text, listed, msg, msg_in, quoted, say
from metrics_core.intake import Mark, number
from metrics_core.numeric import Estimate, decimal_places

UNDEFINED = "–"
Digits = Literal["rough", "short", "exact"]
"""How a large sum is written: a rounded 2.1M, 2.13M, or 2,134,500."""
_COMPACT_FROM = 1e6
_KANA_KEYS = str.maketrans("。、ー", ".,-")
"""What the point, comma and minus keys give while a Japanese input method is on."""
_DIGITS = r"((?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?)"
_MYRIADS = re.compile(rf"([-−]?)(?:{_DIGITS}億)?(?:{_DIGITS}万)?{_DIGITS}?[円件]?")


def _signed(value: float, text: str) -> str:
    return f"−{text}" if value < 0 and any(digit in text for digit in "123456789") else text


def _marked(text: str, to: Language) -> str:
    return text if to is ENGLISH else text.translate(marks(to.code))


def _count(value: float, to: Language) -> str:
    if math.isnan(value):
        return UNDEFINED
    size = abs(value)
    whole = size >= 100 or abs(size - round(size)) < (0.05 if size >= 1 else 1e-6)
    text = f"{size:,.0f}" if whole else f"{size:.1f}" if size >= 1 else f"{size:.2g}"
    return _marked(_signed(value, text), to)


def _percent(value: float, to: Language) -> str:
    if to is ENGLISH and 0.01 <= value <= 0.99:  # nearly all of the panel's twenty thousand calls
        return f"{value:.1%}"
    if math.isnan(value):
        return UNDEFINED
    size = abs(value)
    edge = min(size, abs(1 - size))
    if edge < 1e-12:
        return _signed(value, f"{size:.0%}")
    places = 1 if edge >= 0.01 else math.ceil(-math.log10(edge)) - (1 if size < 0.5 else 2)
    return _marked(_signed(value, f"{size:,.{min(max(places, 1), 8)}%}"), to)


def _points(value: float, to: Language) -> str:
    size = _percent(value, to)
    return size if math.isnan(value) else say(msg("{number} pts", number=size.rstrip("%")), to)


def _formatted(spec: str, value: float, to: Language) -> str:
    return UNDEFINED if math.isnan(value) else _marked(_signed(value, format(abs(value), spec)), to)


def _times(value: float, to: Language) -> str:
    if math.isnan(value):
        return UNDEFINED
    return say(msg_in("a ratio", "{number}×", number=_marked(f"{value:,.2f}", to)), to)


def _p_value(value: float, to: Language) -> str:
    return _marked("< 0.001", to) if value < 0.001 else _formatted(",.3f", value, to)


def _money(
    currency: str, digits: Digits, value: float, to: Language, places: int | None = None
) -> str:
    """With `places`, the sum is written in full."""
    if math.isnan(value):
        return UNDEFINED
    size, unit, suffix = abs(value), 1.0, ""
    form = money_form(currency, to.code)
    if places is None and size >= _COMPACT_FROM and digits != "exact":
        # The unit is that of the rounded sum, so that 99,999,999 is 1.00億 and not 10,000万.
        unit, suffix = compact_unit(float(f"{size:.4g}"), to.code)
        places = 0 if size >= 1000 * unit else 1 if size >= 100 * unit else 2
    elif places is None:
        places = form.decimals if size < 100 and abs(size - round(size)) > 1e-9 else 0
    written = format(size / unit, ",.10g" if suffix and digits == "rough" else f",.{places}f")
    return _signed(value, form.before + _marked(written, to) + suffix + form.after)


def count(value: float) -> Text:
    """Weights can make a count fractional, which shows only where it matters."""
    return COUNT.write(value)


def percent(value: float, places: int | None = None) -> Text:
    """By default one decimal, and more where rounding would pass for none or all.

    >>> percent(0.2212), percent(0.00052), percent(0.99996), percent(1)
    ('22.1%', '0.052%', '99.996%', '100%')
    """
    if places is None:
        return PERCENT.write(value)
    return Text(partial(_formatted, f",.{places}%", value))


def given_percent(value: float) -> Text:
    """A share that was typed, with every digit that it has.

    >>> given_percent(0.12), given_percent(0.1225)
    ('12.0%', '12.25%')
    """
    places = decimal_places(np.array([round(value, 12)]), 12) or 0
    return percent(value, max(places - 2, 1)) if places else percent(value)


def decimal(value: float, places: int = 3) -> Text:
    return Text(partial(_formatted, f",.{places}f", value))


def score(value: float) -> str:
    """Every digit that it has, and the same in every language, since a cutoff gets copied.

    >>> score(0.2), score(605.0), score(-0.00125)
    ('0.20', '605', '-0.00125')
    """
    if value and not 1e-9 <= abs(value) < 1e15:
        return repr(float(value))
    text = np.format_float_positional(value + 0.0, trim="-")
    return text + "0" if 0 < abs(value) < 1 and len(text.split(".")[1]) == 1 else text


def money(value: float, currency: str, places: int | None = None) -> Text:
    """Large sums take the language's own units, unless `places` asks for every digit.

    >>> money(253_197_120, "TWD"), money(-48_120.4, "EUR"), money(4.5, "USD"), money(4.5, "JPY")
    ('NT$253.2M', '−€48,120', '$4.50', '¥4')
    """
    return Text(partial(_money, currency, "short", value, places=places))


def symbol(currency: str) -> Text:
    """A currency's sign, as the reader's language writes it."""
    return Text(partial(_symbol, currency))


def _symbol(currency: str, to: Language) -> str:
    return money_form(currency, to.code).symbol


def day(when: date) -> Text:
    """A date as the reader's language writes it.

    >>> day(date(2026, 4, 1)), month(date(2026, 4, 1))
    ('2026-04-01', 'Apr 2026')
    """
    return Text(partial(_day, when))


def _day(when: date, to: Language) -> str:
    # English speakers disagree on the order of day and month, and none misreads this.
    return when.isoformat() if to.code == "en" else format_date(when, "long", to.code)


def month(when: date, *, in_full: bool = False) -> Text:
    return Text(partial(_month, when, "yMMMM" if in_full else "yMMM"))


def _month(when: date, skeleton: str, to: Language) -> str:
    return format_skeleton(skeleton, when, locale=to.code)


def between(low: str, high: str) -> Text:
    """A range, from its two written ends."""
    return msg_in("a range", "{low} to {high}", low=low, high=high)


def bracketed(main: str, aside: str) -> Text:
    return msg("{main} ({aside})", main=main, aside=aside)


@dataclass(frozen=True)
class Style:
    """One way of writing numbers, on screen and in a spreadsheet."""

    plain: Callable[[float, Language], str]
    excel: str

    def __call__(self, value: float | Estimate) -> "Figure":
        return Figure(value if isinstance(value, Estimate) else Estimate(value), self)

    def write(self, value: float) -> Text:
        return Text(partial(self.plain, value))

    def interval(self, estimate: Estimate) -> str:
        """The two ends as a range, or nothing if the estimate has no interval."""
        if not estimate.low < estimate.high:
            return ""
        return between(self.write(estimate.low), self.write(estimate.high))

    def with_sign(self) -> "Style":
        """The same style, with a plus before a gain."""
        return Style(partial(_with_sign, self), f"+{self.excel};-{self.excel};0")


def _with_sign(style: Style, value: float, to: Language) -> str:
    text = style.plain(value, to)
    return f"+{text}" if value > 0 and text != style.plain(0, to) else text


@dataclass(frozen=True)
class Figure:
    """An estimate, and the style to write it in."""

    estimate: Estimate
    style: Style

    @property
    def text(self) -> Text:
        return self.style.write(self.estimate.value)

    @property
    def interval(self) -> str:
        return self.style.interval(self.estimate)

    @property
    def full(self) -> Text:
        """With its interval, if it has one. This is the form for a message's blank."""
        return bracketed(self.text, interval) if (interval := self.interval) else self.text

    def __str__(self) -> str:
        return say(self.full)


COUNT = Style(_count, "#,##0")
WHOLE = Style(partial(_formatted, ",.0f"), "#,##0")
PERCENT = Style(_percent, "0.0%")
POINTS = Style(_points, "0.0%")
"""For the difference between two rates."""
DECIMAL = Style(partial(_formatted, ",.3f"), "0.000")
FINE = Style(partial(_formatted, ",.4f"), "0.0000")
TIMES = Style(_times, '0.00"×"')
P_VALUE = Style(_p_value, "0.000")
SCORE = Style(lambda value, _to: score(value), "General")


def money_style(currency: str, digits: Digits = "short") -> Style:
    """How sums in a currency are written."""
    form = money_form(currency, "en")
    code = "#,##0.00" if form.decimals else "#,##0"
    return Style(partial(_money, currency, digits), f'"{form.symbol}"{code}')


def change(style: Style, by: Estimate, less: Literal["fewer", "less"], what: str = "") -> Text:
    """A difference in words, with its interval on the same footing.

    >>> change(COUNT, Estimate(-373, -440, -306), "fewer", "defaults")
    '373 fewer defaults (306 to 440)'
    """

    def worded(value: float, what: str = "") -> Text:
        size = style.write(abs(value))
        if what and value >= 0:
            return msg("{size} more {what}", size=size, what=what)
        if what and less == "fewer":
            return msg("{size} fewer {what}", size=size, what=what)
        if what:
            return msg("{size} less {what}", size=size, what=what)
        if value >= 0:
            return msg("{size} more", size=size)
        return msg("{size} fewer", size=size) if less == "fewer" else msg("{size} less", size=size)

    text = worded(by.value, what)
    if not by.low < by.high:
        return text
    if not by.sign:
        ends = msg("from {low} to {high}", low=worded(by.low), high=worded(by.high))
        return bracketed(text, ends)
    return bracketed(text, between(*map(style.write, sorted(map(abs, by.interval)))))


def roughly(value: float, digits: int = 2) -> float:
    """To a few significant digits, for figures that are introduced by "about"."""
    return float(f"{value:.{digits}g}")


def within_noise(estimate: Estimate) -> Estimate:
    """To two significant digits, or to as many more as tell the value from its interval's ends.

    >>> within_noise(Estimate(2134, 1610, 2658)), within_noise(Estimate(2134, 2101, 2167)).value
    (Estimate(value=2100.0, low=1600.0, high=2700.0), 2130.0)
    """
    figures = (estimate.value, *estimate.interval)
    for digits in range(2, 6):
        rounded = [roughly(one, digits) for one in figures]
        if len(set(rounded)) == len(set(figures)):
            break
    return Estimate(*rounded)


def in_hundred(share: float) -> Text:
    """A share as so many in 100, whole unless it is near none or all.

    >>> in_hundred(0.712), in_hundred(0.024), in_hundred(0.0003), in_hundred(0.997), in_hundred(1)
    ('71', '2.4', '0.03', '99.7', '100')
    """
    edge = roughly(100 * min(share, 1 - share), 2 if 0.01 <= share < 0.5 else 1)
    value = edge if share < 0.5 else 100 - edge if edge < 1 else round(100 * share)
    return Text(partial(_marked, np.format_float_positional(round(float(value), 9), trim="-")))


def _narrow(text: str) -> str:
    """Full-width digits and signs as ASCII. Other look-alikes, such as ², stay as they are."""
    text = text.translate(_KANA_KEYS)
    return re.sub(r"[\uff01-\uff5e\u3000]+", lambda m: unicodedata.normalize("NFKC", m[0]), text)


def _in_myriads(text: str) -> float | None:
    """A sum such as 1億2,000万円."""
    if not (parts := _MYRIADS.fullmatch(text.strip())):
        return None
    sign, *digits = parts.groups("0")
    sizes = (Decimal(one.replace(",", "")) for one in digits)
    total = float(sum(size * 10**power for size, power in zip(sizes, (8, 4, 0), strict=True)))
    return total if sign == "" else -total


def typed_number(text: str, mark: Mark | None = ".") -> float:
    """A number as someone typed it: 0.2, 0,2, 20%, 5,000 or 500万, in digits of either width."""
    narrow = _narrow(text)
    value = _in_myriads(narrow) if re.search("[万億]", narrow) else number(narrow, mark)
    if value is None or not math.isfinite(value):
        raise InputError(
            msg(
                "{text} is not a number. Type one such as 0.2 or 5,000.",
                text=quoted(text.strip()),
            )
        )
    return value


def typed_numbers(text: str) -> list[float]:
    """A list such as "0.05, 0.1" or, with decimal commas, "0,05; 0,1".

    >>> typed_numbers("600,650,700"), typed_numbers("0,05 0,1"), typed_numbers("5%, 10%")
    ([600.0, 650.0, 700.0], [0.05, 0.1], [0.05, 0.1])
    """
    text = re.sub(r"\s+%", "%", _narrow(text).strip(" ,;"))
    parts = re.split(r",?\s*;\s*|,?\s+", text)
    if len(parts) == 1 or "." in text:
        parts = re.split(r"[,;\s]+", text)
    return [typed_number(part) for part in parts if part]


def typed_factors(text: str) -> list[float]:
    """A list of how many times, where +25% is a rise by a quarter.

    >>> typed_factors("1.5x, 2×"), typed_factors("+25%; -10%; 150%")
    ([1.5, 2.0], [1.25, 0.9, 1.5])
    >>> typed_factors("1,5"), typed_factors("2,3")
    ([1.5], [2.0, 3.0])
    """
    text = re.sub(r"\s*[xX×倍]", "", _narrow(text))
    if unsure := re.search(r"(?<![-+−\d.])\d\d?(\.\d+)?\s*%", text):
        raise InputError(
            msg(
                "Does {text} mean a rise or a fall? Give it a sign, or write a factor such as 1.5.",
                text=quoted(unsure[0]),
            )
        )
    if re.fullmatch(r"\s*[01],\d+\s*", text):  # nobody asks for 1 and 5, or for 0 and 8
        return [typed_number(text.replace(",", "."))]
    changes = re.compile(r"[-+−][\d.]+\s*%")
    return typed_numbers(changes.sub(lambda one: f"{1 + typed_number(one[0]):.10f}", text))


# What Babel knows of each language's numbers, looked up once


_CODES = ("USD", "EUR", "GBP", "JPY", "TWD", "CHF", "CAD", "AUD", "INR", "BRL", "CNY", "KRW")
_OWN_SYMBOLS = {("CAD", "en"): "C$"}


@dataclass(frozen=True)
class MoneyForm:
    """What stands around a sum in one currency and language, and its decimal places."""

    symbol: str = ""
    before: str = ""
    after: str = ""
    decimals: int = 2


# Babel's ￥ is for price tags. A report writes 2.53億円.
_OWN_FORMS = {("JPY", "ja"): MoneyForm("¥", after="円", decimals=0)}


@cache
def marks(code: str) -> dict[int, str]:
    """For `str.translate`, from English decimal and group marks to the language's."""
    return {ord("."): numbers.get_decimal_symbol(code), ord(","): numbers.get_group_symbol(code)}


@cache
def money_form(currency: str, code: str) -> MoneyForm:
    if currency not in _CODES:
        return MoneyForm()
    if own := _OWN_FORMS.get((currency, code)):
        return own
    symbol = _OWN_SYMBOLS.get((currency, code)) or numbers.get_currency_symbol(currency, code)
    pattern = Locale.parse(code).currency_formats["standard"]
    before, after = pattern.prefix[0], pattern.suffix[0]
    if before.endswith("¤") and symbol[-1].isalpha():
        symbol += " "
    before, after = before.replace("¤", symbol), after.replace("¤", symbol)
    return MoneyForm(symbol, before, after, numbers.get_currency_precision(currency))


def compact_unit(size: float, code: str) -> tuple[float, str]:
    """The unit that a large number is counted in, and its sign.

    >>> compact_unit(2.5e8, "en"), compact_unit(2.5e8, "ja"), compact_unit(5e6, "ja")
    ((1000000.0, 'M'), (100000000.0, '億'), (10000.0, '万'))
    """
    return _compact_unit(int(math.log10(min(size, 1e14))), code)


@cache
def _compact_unit(power: int, code: str) -> tuple[float, str]:
    pattern = Locale.parse(code).compact_decimal_formats["short"]["other"][str(10**power)]
    if not pattern.suffix[0]:  # the language has no short form for this size
        return 1.0, ""
    return 10.0 ** (power + 1 - pattern.pattern.count("0")), pattern.suffix[0].replace("'", "")


CURRENCIES = {currency: money_form(currency, "en").symbol for currency in ("", *_CODES)}
"""Those on offer, with their English symbols."""


# Capitals and lists, which stay translatable


def sentence(text: str) -> Text:
    """With a capital, and the rest left alone."""
    return Text(partial(_raised, text))


def lowered(text: str) -> Text:
    """Without its capital, unless the first word is an abbreviation.

    >>> lowered("Default rate"), lowered("VIP customers")
    ('default rate', 'VIP customers')
    """
    return Text(partial(_lowered, text))


def joined(parts: Iterable[str], last: Literal["and", "or"] = "and") -> str:
    """Such as "a, b and c"."""
    *first, final = parts
    if not first:
        return final
    if last == "or":
        return msg("{items} or {last}", items=listed(first), last=final)
    return msg("{items} and {last}", items=listed(first), last=final)


def _raised(text: str, to: Language) -> str:
    said = say(text, to)
    return said[:1].upper() + said[1:]


def _lowered(text: str, to: Language) -> str:
    said = say(text, to)
    return said if said[1:2].isupper() else said[:1].lower() + said[1:]


def span(low: float, high: float) -> str:
    """A stretch of scores in words, such as "0.1 to under 0.2"."""
    if math.isinf(low):
        return msg("any score") if math.isinf(high) else msg("under {score}", score=score(high))
    if math.isinf(high):
        return msg("{score} or more", score=score(low))
    return msg("{low} to under {high}", low=score(low), high=score(high))
