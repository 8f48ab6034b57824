"""Which disease "coronavirus" stands for. The lexicon says covid-19, which did not exist before the end of 2019."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import structs

from weekcast.text.reading import Mention

COVID = "covid-19"
COVID_BEGAN = datetime(2019, 12, 1, tzinfo=UTC).timestamp()
_EARLIER = {
    "mers": datetime(2012, 9, 1, tzinfo=UTC).timestamp(),
    "sars": datetime(2002, 11, 1, tzinfo=UTC).timestamp(),
    "respiratory infection": float("-inf"),
}
"""The one that was in the news from each time on."""


def dated(text: str, mentions: Sequence[Mention], time: float) -> list[Mention]:
    """The mentions of a text, as they were meant at its time. One that says "covid" has a wrong date, and stays."""
    if time >= COVID_BEGAN:
        return list(mentions)
    earlier = next(name for name, began in _EARLIER.items() if time >= began)
    return [
        structs.replace(one, concept=earlier)
        if one.concept == COVID and "covid" not in text[one.start : one.end].lower()
        else one
        for one in mentions
    ]
