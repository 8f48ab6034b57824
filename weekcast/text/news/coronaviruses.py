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


def coronavirus_of(time: float) -> str:
    """The one that was in the news at a time before covid-19."""
    return next(name for name, began in _EARLIER.items() if time >= began)


def dated(mentions: Sequence[Mention], time: float) -> list[Mention]:
    """The mentions of a text, as they were meant at its time."""
    if time >= COVID_BEGAN:
        return list(mentions)
    return [structs.replace(one, concept=coronavirus_of(time)) if one.concept == COVID else one for one in mentions]
