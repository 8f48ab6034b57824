"""Where the views are served."""

from typing import Annotated

from msgspec import Meta

from weekcast.schemas.settings.base import Section


class WebSettings(Section, frozen=True):
    """The `[web]` table."""

    host: str = "127.0.0.1"
    """The address to listen on. Any but a loopback address needs a token in `WEEKCAST_WEB_TOKEN`."""
    port: Annotated[int, Meta(ge=1, le=65_535)] | None = None
    """By default the first free one from 6066 on, so that several workers can share a machine."""
