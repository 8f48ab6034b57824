"""Analysts' marks, kept in a deployment's notes.

Each mark is a note of its own, so two analysts never overwrite each other, and no worker needs to be running.
"""

from collections import defaultdict
from uuid import uuid4

import msgspec

from weekcast.connectors.storage.notes import Notes
from weekcast.connectors.storage.versioned import decode_versioned
from weekcast.schemas.assessments import Assessment, Mark
from weekcast.schemas.errors import WeekcastError

_PREFIX, _VERSION = "alert-mark/", 1


class _StoredMark(msgspec.Struct):
    version: int
    alert: str
    mark: Mark


def write_marks(notes: Notes, alert_ids: list[str], mark: Mark) -> None:
    notes.write({_PREFIX + uuid4().hex: msgspec.json.encode(_StoredMark(_VERSION, one, mark)) for one in alert_ids})


def read_assessments(notes: Notes) -> dict[str, Assessment]:
    """By alert id, for the alerts that have marks."""
    marks = defaultdict(list)
    for name, note in notes.read(_PREFIX).items():
        try:
            stored = decode_versioned(note, _StoredMark, _VERSION, f"the note {name}")
        except msgspec.DecodeError as error:
            raise WeekcastError(f"the note {name} is damaged: {error}") from None
        marks[stored.alert].append(stored.mark)
    return {alert_id: Assessment.of(own) for alert_id, own in marks.items()}
