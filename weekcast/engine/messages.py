"""What a partition's counter tells the board.

Every part is a snapshot or an upsert, and the board keeps the one with the highest stamp. So a partial may be sent
twice, or by a worker that is behind, and do no harm.
"""

from functools import lru_cache

import msgspec
from msgspec import Struct

from weekcast.schemas import limits
from weekcast.schemas.regions import ALL, country_of, normal_region
from weekcast.schemas.series import Series
from weekcast.text.reading import Story

UNPLACED = ""
"""The region of what has none. It counts towards `all` only."""

VOCABULARY = 1
"""The edition of the built-in terms. Counts of posts and news from before and after a new one are not comparable."""

_OFFSET_BITS = 48

Bucket = tuple[str, int]
"""A source and a week: the unit in which counts are sent and ids are forgotten."""


def own_region(region: str | None) -> str:
    """The region that an event is tallied under. One that names `all` has none of its own."""
    return UNPLACED if region is None or region == ALL else region


class Tally(Struct, omit_defaults=True):
    """One source's week."""

    source: str
    week: int
    newest: float
    """The latest time at which one of its events starts. Minus infinity if all of them were undone."""
    counts: dict[str, dict[str, float]] = {}
    """By region, then signal. A ready-made signal's key holds its stratum: see `with_stratum`."""
    days: dict[str, int] = {}
    """For each page that came in days or hours, a bit for each day that came whole."""
    hours: list[int] = []
    """The hours of the week for which any page came."""
    hits: bool = False
    """Single hits were counted."""
    forgotten: bool = False
    """Its ids are forgotten, so it will not change again."""
    vocabulary: int = 0
    """The `VOCABULARY` with which its first text was read. 0 is that of weekcast 0.1.0."""
    daily: dict[str, list[float]] = {}
    """For each page that came in days, hours or hits, its views on each of the seven days."""
    redefined: list[str] = []
    """The signals that changed settings count differently from this week's end, or from some time in it."""


class IllnessReport(Struct, array_like=True, gc=False):
    """A post in which someone may be ill. It holds only keyed hashes of the author and the text."""

    region: str
    author: int
    text: int
    short: bool
    """So short that several people may well have typed it independently."""
    rank: int
    """Orders copies of one text in the same way in every deployment."""
    ill: tuple[str, ...]
    cues: dict[str, float]
    day: int = -1
    """Of the week, from 0. This and the fields below are missing from the reports that 0.1.0 stored."""
    lang: str = ""
    near: bytes = b""
    """The keys that a near-copy would share, in 64 bits each."""
    words: bytes = b""
    """Shares of a few plain words, which `word_shares` explains."""
    names: tuple[tuple[int, ...], tuple[int, ...]] | None = None
    """Unless it is about the author's household: hashes of the names in it, and of words that may be names."""
    link: tuple[str, int] | None = None
    """Only if the settings ask for links: the post's address, and a keyed hash of its account."""


class Article(Struct, array_like=True, gc=False):
    """A news article about health. Of its text it holds only the title."""

    id: str
    time: float
    title: str
    url: str | None
    lang: str
    region: str
    signals: tuple[str, ...]
    """Where it was counted, and for what."""
    sketch: bytes
    """Copies have much the same."""
    story: Story

    @property
    def place(self) -> str:
        """Where its cases are. A feed gives its own region to news from abroad too, so the text has the last word."""
        named = self.story.place
        return (
            named if named and (country_of(named) != country_of(self.region) or len(self.region) == 2) else self.region
        )


class IssuedFigure(Struct, array_like=True, frozen=True, gc=False):
    """One issued value of one week."""

    target: str
    region: str
    issued: float
    value: float | None
    """None says that the week has no figure, from this issue on."""
    dated: bool
    """The producer gave `issued`."""
    stratum: str = ""
    unfinished: bool = False

    @property
    def series(self) -> Series:
        return _series(self.target, self.region, self.stratum)


@lru_cache(maxsize=limits.SERIES)
def _series(target: str, region: str, stratum: str) -> Series:
    return Series(target, normal_region(region), stratum)  # Format 1 may hold `UK`.


class Progress(Struct):
    """How far a partition has been read."""

    offset: int = 0
    """The next offset to read."""
    arrived: float = 0.0
    """When the newest record read had arrived."""
    through: float = 0.0
    """Everything that arrived before this has been read."""
    tick: float | None = None
    final_week: int | None = None
    """The last week that a final tick closed."""
    rejected: dict[str, int] = {}
    """Records rejected so far, by kind of reason."""
    epoch: int = 0
    """How often the counts have been moved between partitions. Offsets of different epochs cannot be compared."""
    forwarded: float = 0.0
    """When it last forwarded something to another partition."""

    @property
    def stamp(self) -> int:
        """Orders partials: by epoch, then offset."""
        return self.epoch << _OFFSET_BITS | self.offset


class Partial(Struct):
    """What changed in a partition since its last partial."""

    partition: int
    progress: Progress
    tallies: list[Tally] = []
    reports: dict[int, dict[int, IllnessReport | None]] = {}
    """By week, then keyed hash of the post's id. None withdraws a report."""
    figures: dict[int, list[IssuedFigure]] = {}
    """By week."""
    articles: dict[int, dict[int, Article | None]] = {}
    """As `reports`."""
    repeated_reports: dict[int, dict[int, IllnessReport | None]] = {}
    """Of posts that came again. The board takes only those that it lacks, as it does after partials were lost."""
    whole: bool = False
    """It holds every tally and figure of the partition."""
    deleted_accounts: list[int] = []
    """Their keyed hashes, if the settings ask for links."""

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def decode(cls, data: bytes) -> "Partial":
        return msgspec.msgpack.decode(data, type=cls)
