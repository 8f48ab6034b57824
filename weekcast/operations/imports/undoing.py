"""Take an import back."""

from weekcast.connectors.importing.journal import (
    JournalEntry,
    read_journal,
    undoing,
    undoing_others,
    write_entry,
)
from weekcast.engine.board.board import Board
from weekcast.operations.deployment import Deployment
from weekcast.operations.editions import reissue_advice
from weekcast.operations.imports.sending import NOT_YET_COUNTED, count_traces, send, wait_until
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.sources import NEWS
from weekcast.schemas.wording import counted

_NOT_KEPT = "weekcast 0.1.0 did not keep what its other events replaced: import the right values over them"


def undo(deployment: Deployment, number: int | None = None) -> str:
    """Take back an import: by default, the newest that stands. Say what was done, and which reports to reissue."""
    notes, board = deployment.notes(), deployment.board()
    number, entry = _to_undo(read_journal(notes), number, deployment)
    rows = count_traces(entry, board)
    if entry.stage == "sent" and entry.changes and not rows:
        raise WeekcastError(f"no worker has counted import {number} yet: start one, and then undo it")
    send(deployment, [*undoing(entry, board.figures, board.settings.calendar), *undoing_others(entry)])
    entry.stage = "undone"
    write_entry(notes, entry)
    done = f"Undid import {number} of {entry.source}: {_undone(entry, rows, board)}"
    is_counted = wait_until(deployment, lambda board: not count_traces(entry, board))
    done += "" if is_counted else NOT_YET_COUNTED
    return "\n".join([done, *reissue_advice(deployment, entry.time)])


def _undone(entry: JournalEntry, rows: int, board: Board) -> str:
    parts = [counted(rows, "row")] if entry.changes else []
    if entry.others:
        parts.append(counted(entry.others, "signal, pageview or news event") if entry.names else _NOT_KEPT)
    tallies = (tally for week in board.counts.activity.get(NEWS, ()) for tally in board.counts.tallies(NEWS, week))
    if NEWS in entry.names and any(tally.forgotten for tally in tallies):
        parts.append("articles stay in the weeks whose ids have passed `retention_weeks`")
    return "; ".join(parts)


def _to_undo(journal: list[JournalEntry], number: int | None, deployment: Deployment) -> tuple[int, JournalEntry]:
    standing = {n: entry for n, entry in enumerate(journal, 1) if entry.stage != "undone"}
    if not standing and number is None:
        raise WeekcastError(f"{deployment} has no import to undo")
    number = max(standing) if number is None else number
    if number not in standing:
        state = "was undone already" if number <= len(journal) else "does not exist"
        raise WeekcastError(f"import {number} {state}: `weekcast import --journal` lists them")
    entry = standing[number]
    if not entry.changes and not entry.names:
        raise WeekcastError(f"import {number} of {entry.source} holds no official figures, and {_NOT_KEPT}")
    rows = {(change.series, change.week) for change in entry.changes}
    for later in sorted(standing, reverse=True):
        if later > number and any((one.series, one.week) in rows for one in standing[later].changes):
            raise WeekcastError(f"import {later} revised rows of import {number}: undo that first")
    return number, entry
