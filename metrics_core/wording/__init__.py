"""How figures and limits are named and written, in a trade's words. No number depends on it."""

from metrics_core.wording.auc import delong_note, delong_range, why_not_delong
from metrics_core.wording.figures import (
    COUNT,
    CURRENCIES,
    DECIMAL,
    FINE,
    P_VALUE,
    PERCENT,
    POINTS,
    SCORE,
    TIMES,
    UNDEFINED,
    WHOLE,
    Figure,
    Style,
    between,
    bracketed,
    change,
    compact_unit,
    count,
    day,
    decimal,
    given_percent,
    in_hundred,
    joined,
    lowered,
    money_form,
    month,
    percent,
    roughly,
    score,
    sentence,
    span,
    symbol,
    typed_factors,
    typed_number,
    typed_numbers,
    within_noise,
)
from metrics_core.wording.trades import TRADE_TITLES, TRADES
from metrics_core.wording.vocabulary import Nouns, Vocabulary
from metrics_core.wording.wording import Wording, each_period, no_cutoff, no_policy
