"""The body of a reply from Wikimedia's pageviews API, whether it was saved or has just arrived."""

from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec

from weekcast.schemas.errors import BadValue


class PageviewItem(msgspec.Struct, dict=True):
    """One day of a page or, with no `article`, of a whole project."""

    project: str
    granularity: str
    timestamp: Annotated[str, msgspec.Meta(pattern=r"^\d{10}$")]
    views: Annotated[int, msgspec.Meta(ge=0)]
    article: str = ""
    access: str = "all-access"
    agent: str = "user"

    def __post_init__(self) -> None:
        if self.granularity != "daily":
            raise ValueError(f"its granularity is {self.granularity[:20]!r}, and only `daily` adds up to weeks")
        self.time = datetime.fromisoformat(self.timestamp[:8]).replace(tzinfo=UTC).timestamp()


class _Body(msgspec.Struct):
    items: list[PageviewItem]


def parse_items(body: Any) -> list[PageviewItem]:
    try:
        return msgspec.convert(body, _Body).items
    except msgspec.ValidationError as error:
        raise BadValue(f"not a list of daily pageviews: {error}") from None
