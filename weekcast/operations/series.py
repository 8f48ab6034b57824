"""What exports and bulletins share: which series the user means, and as of when."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from weekcast.connectors.tables.regions import region_among
from weekcast.engine.board.board import Board
from weekcast.engine.queries.as_of import end_of_day
from weekcast.engine.queries.tables import Selection
from weekcast.operations.feedback import Feedback
from weekcast.operations.moments import end_of
from weekcast.schemas.errors import Misuse, WeekcastError
from weekcast.schemas.series import Series
from weekcast.schemas.weeks import Calendar


@dataclass(frozen=True)
class SeriesRequest:
    """What the user asks about, as they typed it."""

    target: str | None = None
    region: str | None = None
    """A code or a name."""
    as_of: str | None = None
    """A day or a week: only what was known at its end, in UTC, is used."""
    config: Path | None = None
    """The file that the settings came from, if they came from one."""
    stratum: str | None = None
    """By default every stratum. `all` is the whole population alone."""

    def selection(self, board: Board) -> Selection:
        region, regions = self.region, {series.region for series in board.figures.series()}
        if region and regions and (code := region_among(region, regions)) in regions:
            region = code
        return Selection(self.target, region, stratum=self.stratum)

    def moment(self, calendar: Calendar) -> float | None:
        if self.as_of is None:
            return None
        if ":" in self.as_of:
            raise Misuse("--as-of: give a day or a week, with no time of day")
        moment = end_of_day(end_of(self.as_of, "--as-of", calendar), calendar)
        if moment > end_of_day(time.time(), calendar):
            raise Misuse(f"--as-of: {self.as_of} ends after today (UTC)")
        return moment

    def check_settings(self, board: Board, chosen: Sequence[Series], feedback: Feedback) -> None:
        """Other settings than the deployment's would give other units, exclusions and estimates."""
        if not any(map(board.nowcasts.made_with_other_settings, chosen)):
            return
        if not self.config:
            raise WeekcastError("the deployment runs with a settings file: pass it as --config")
        feedback.say("The deployment last ran with other settings. Its track record follows those, not these.")
