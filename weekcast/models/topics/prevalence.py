"""Where and when topics are discussed, and how that relates to incidence."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct
from scipy.stats import spearmanr

from weekcast.models.topics.corpus import MIN_AUTHORS

MIN_PLACES = 4
"""With fewer places a rank correlation says nothing."""


class Correlation(Struct, frozen=True):
    rho: float
    p: float
    places: int


class Prevalence(Struct, frozen=True):
    """Arrays have places or weeks down and topics across, with NaN where there was nothing to count."""

    posts: int
    shares: np.ndarray
    """The mean topic proportions of all posts."""
    weeks: range
    weekly_posts: np.ndarray
    weekly_shares: np.ndarray
    """The mean topic proportions of the week's posts, placed or not."""
    weekly_volumes: np.ndarray
    """The sum over places of their posts' topic proportions, each divided by the place's total."""
    places: list[str]
    place_posts: np.ndarray
    place_shares: np.ndarray
    place_volumes: np.ndarray
    """Each place's posts divided by its total: the paper's adjusted volume."""
    language_posts: dict[str, int]
    """The most frequent first."""


class TopicTotals:
    """Adds up batches of posts by week and place."""

    def __init__(self, topics: int) -> None:
        self._topics = topics
        self._posts: Counter[tuple[int, str | None]] = Counter()
        self._sums: dict[tuple[int, str | None], np.ndarray] = {}
        self._authors: dict[str, set[str]] = {}
        self.language_posts: Counter[str] = Counter()

    def add(
        self, weeks: Sequence[int], places: Sequence[str | None], authors: Sequence[str], proportions: np.ndarray
    ) -> None:
        for week, place, author, row in zip(weeks, places, authors, proportions.astype(float), strict=True):
            self._posts[week, place] += 1
            self._sums[week, place] = self._sums.get((week, place), 0) + row
            if place is not None and len(seen := self._authors.setdefault(place, set())) < MIN_AUTHORS:
                seen.add(author)

    def prevalence(self, totals: Mapping[str, float], min_posts: int) -> Prevalence:
        """Places come largest first. One with too few posts or authors is left out, as is its adjusted volume."""
        posts: Counter[str | None] = Counter()
        for (_, place), count in self._posts.items():
            posts[place] += count
        shown = (p for p, authors in self._authors.items() if len(authors) >= MIN_AUTHORS and posts[p] >= min_posts)
        places = sorted(shown, key=lambda place: (-posts[place], place))
        row_of: dict[str | None, int] = {place: row for row, place in enumerate(places)}
        weeks = range(min(week for week, _ in self._posts), max(week for week, _ in self._posts) + 1)
        weekly_posts, by_place = np.zeros(len(weeks)), np.zeros((len(places), self._topics))
        by_week, volumes = np.zeros((2, len(weeks), self._topics))
        divisors = np.array([totals.get(place) or np.nan for place in places])
        for (week, place), sums in self._sums.items():
            weekly_posts[week - weeks.start] += self._posts[week, place]
            by_week[week - weeks.start] += sums
            if (row := row_of.get(place)) is not None:
                by_place[row] += sums
                volumes[week - weeks.start] += np.nan_to_num(sums / divisors[row])
        volumes[(weekly_posts == 0) | np.isnan(divisors).all()] = np.nan
        weekly_posts[weekly_posts == 0] = np.nan
        counts = np.array([posts[place] for place in places])
        return Prevalence(
            self._posts.total(),
            _shares(by_week.sum(axis=0)),
            weeks,
            weekly_posts,
            _shares(by_week),
            volumes,
            places,
            counts,
            _shares(by_place),
            counts / divisors,
            dict(self.language_posts.most_common()),
        )


def correlate(places: Sequence[str], values: np.ndarray, incidence: Mapping[str, float]) -> Correlation | None:
    """Spearman's ρ over the places that have both figures, unless they are too few or all alike.

    >>> round(correlate(list("ABCDE"), np.array([1, 2, 4, 3, 9]), {"A": 1, "B": 2, "C": 3, "D": 4}).rho, 2)
    0.8
    """
    pairs = np.array([values, [incidence.get(place, np.nan) for place in places]], float)
    pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
    if pairs.shape[1] < MIN_PLACES or not np.ptp(pairs, axis=1).all():
        return None
    rho, p = spearmanr(*pairs)
    return Correlation(float(rho), float(p), pairs.shape[1])


def _shares(sums: np.ndarray) -> np.ndarray:
    """A post's proportions add up to 1, or to 0 if the model cannot read it, so this averages over the readable."""
    totals = sums.sum(axis=-1, keepdims=True)
    return sums / np.where(totals > 0, totals, np.nan)
