"""Whether a file is about loans or a campaign, and which class is the default or the sale."""

from metrics_core.base import Trade
from metrics_core.intake.account import Predictions
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import truth

_SOUND = names.Vocabulary("good repaid paid performing current non not no gut")


def likely_trade(predictions: Predictions) -> Trade:
    roles = predictions.roles
    texts = [roles.label, roles.positive, roles.negative, *(s.column for s in roles.scores)]
    if any(text in names.CREDIT for text in texts if text):
        return "credit"
    return "campaign" if any(text in names.CAMPAIGN for text in texts if text) else "general"


def likely_event(predictions: Predictions, trade: Trade) -> str | None:
    """Lenders often call the repaid loan positive, so the event may be the other class."""
    roles = predictions.roles
    positive, negative = str(roles.positive), roles.negative
    if trade == "general" or negative is None:
        return positive
    if truth(positive) is not None and truth(negative) is not None:
        yes, no = (positive, negative) if truth(positive) else (negative, positive)
        if trade == "campaign":
            return yes
        if str(roles.label) in _SOUND or str(roles.label) in names.CREDIT:
            return no if str(roles.label) in _SOUND else yes
    elif (positive in _SOUND) != (negative in _SOUND):
        return negative if positive in _SOUND else positive
    common = predictions.data.sweep(roles.scores[0].column).event_rate > 0.5
    return negative if common else positive
