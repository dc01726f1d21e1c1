"""The files given to the Re-check page."""

from dataclasses import dataclass

from metrics_core.decision import Decision, is_decision
from metrics_core.errors import InputError, quoted
from metrics_core.intake import Roles, Score, Source, Table
from metrics_core.intake.predictions import read_tables
from metrics_core.later import later_predictions
from metrics_core.recheck import Recheck, recheck


@dataclass
class Later:
    decision: Decision | None = None
    """None means the current choices."""
    table: Table | None = None
    score: str | None = None
    label: str | None = None
    """Set when the later file calls these columns something else."""
    complaint: str = ""
    _last: tuple[object, Recheck] | None = None

    @property
    def name(self) -> str:
        return self.table.name if self.table else ""

    def take(self, sources: tuple[Source, ...]) -> None:
        """A decision, data or both, whichever box they came by. A bad file changes nothing."""
        decisions = [s for s in sources if is_decision(s.data) or s.name.endswith("decision.json")]
        files = [source for source in sources if source not in decisions]
        try:
            decision = (
                Decision.from_json(decisions[0].data, quoted(decisions[0].name))
                if decisions
                else self.decision
            )
            table = read_tables(files, None, None) if files else self.table
        except InputError as error:
            self.complaint = f"{error} Nothing was changed."
            return
        if table is not self.table:
            self.score = self.label = None
        self.decision, self.table, self.complaint = decision, table, ""

    def check(self, decision: Decision) -> Recheck | None:
        if self.table is None:
            return None
        asked = (decision, self.table, self.score, self.label)
        if self._last is None or self._last[0] != asked:
            given = Roles(self.label, scores=(Score(self.score),) if self.score else ())
            self._last = asked, recheck(decision, later_predictions(decision, self.table, given))
        return self._last[1]
