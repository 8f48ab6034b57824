"""The weekly counts of the whole deployment: the partitions' tallies added up, and regions rolled up."""

from collections import defaultdict
from collections.abc import Iterator
from math import fsum, inf

from weekcast.engine.board.articles import Articles
from weekcast.engine.board.profiles import Profiles
from weekcast.engine.geography import Geography
from weekcast.engine.messages import UNPLACED, Bucket, Partial, Tally
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas.regions import ALL, country_of, normal_region
from weekcast.schemas.sources import ILL, NEWS, POST, kind_of, own_name, shown_source
from weekcast.schemas.strata import split_stratum
from weekcast.schemas.weeks import Calendar

_Parts = dict[int, tuple[int, Tally]]
"""By partition: the stamp of the partial that a tally is from, and the tally."""
ByRegion = dict[str, dict[str, float]]


class Counts:
    """Counts by source, week, region and signal."""

    def __init__(self, calendar: Calendar, geography: Geography) -> None:
        self._calendar, self._geography = calendar, geography
        self.profiles, self.articles = Profiles(), Articles(geography)
        self._parts: Shelf[Bucket, _Parts] = Shelf("tallies", Bucket, _Parts)
        self._sums: dict[Bucket, ByRegion] = {}
        self._stratified: dict[Bucket, bool] = {}
        self.activity: dict[str, dict[int, tuple[float, float]]] = {}
        """By source and week: how many records or series it has, and when its newest event starts."""
        self.versions: dict[str, dict[int, int]] = {}
        """By source and week: a number that grows whenever its counts change."""

    def apply(self, partial: Partial) -> set[Bucket]:
        """Take in a partition's news, and return what changed."""
        partition, offset, changed = partial.partition, partial.progress.stamp, set()
        if partial.whole:
            changed = self._drop_all_but(partial)
        for stamp, by_week in ((offset, partial.reports), (0, partial.repeated_reports)):
            for week, reports in by_week.items():
                held = self._parts.get((POST, week), {}).get(partition)
                if not (held and held[1].forgotten):
                    self.profiles.add(week, stamp, reports)
                    changed.add((POST, week))
        for week, articles in partial.articles.items():
            held = self._parts.get((NEWS, week), {}).get(partition)
            if not (held and held[1].forgotten):
                self.articles.add(week, offset, articles)
                changed.add((NEWS, week))
        for tally in partial.tallies:
            parts = self._parts.setdefault(bucket := (tally.source, tally.week), {})
            held = parts.get(partition)
            if held is None or held[0] <= offset:
                parts[partition] = (offset, tally)
                self._parts.touch(bucket)
                if held is None or held[1] != tally:
                    changed.add(bucket)
            if kind_of(tally.source).has_authors and all(part.forgotten for part in self.tallies(POST, tally.week)):
                self.profiles.fold(tally.week)
            if tally.source == NEWS and all(part.forgotten for part in self.tallies(NEWS, tally.week)):
                self.articles.fold(tally.week)
        self._refresh(changed)
        return changed

    def sources(self) -> list[str]:
        """Those that have counts. One whose counts were all taken back stays in `activity`, for its alerts' sake."""
        return sorted(source for source, weeks in self.activity.items() if weeks)

    def tallies(self, source: str, week: int) -> list[Tally]:
        return [tally for _, tally in self._parts.get((source, week), {}).values()]

    def redefinitions(self, source: str) -> dict[int, set[str]]:
        """In order, each last week before a change of the settings, and the signals that it changed."""
        found: dict[int, set[str]] = {}
        for week in sorted(self.activity.get(source, ())) if kind_of(source).counts_texts else ():
            if names := {name for tally in self.tallies(source, week) for name in tally.redefined}:
                found[week] = names
        return found

    def week(self, source: str, week: int) -> ByRegion:
        """Counts by region and signal. `UNPLACED` holds what has no region. Empty if the source sent nothing."""
        if (source, week) not in self._sums:
            self._sums[source, week] = self._add_up(source, week)
        return self._sums[source, week]

    def rows(
        self, only_region: str | None = None, only_weeks: range | None = None, only_source: str | None = None
    ) -> Iterator[tuple[str, str, str, str, float]]:
        """Week, region, source, signal and count, in order. A page is `project/page`, and a stratum is in the key."""
        for week in sorted({week for weeks in self.activity.values() for week in weeks}):
            if only_weeks is not None and week not in only_weeks:
                continue
            cells: dict[tuple[str, str, str], float] = defaultdict(float)
            for source in sorted(self.activity):
                shown, name = shown_source(source), own_name(source)
                if only_source not in (None, shown):
                    continue
                for region, counts in self.week(source, week).items():
                    if region == UNPLACED or only_region not in (None, region):
                        continue
                    if kind_of(source).counts_pages:
                        cells[region, shown, ALL] += fsum(counts.values())
                        cells.update(((region, shown, f"{name}/{page}"), views) for page, views in counts.items())
                    else:
                        cells[region, shown, ALL] = _total(counts)  # Unless the source has its own.
                        cells.update(((region, shown, signal), count) for signal, count in counts.items())
            label = self._calendar.label(week)
            for cell, count in sorted(cells.items()):
                yield label, *cell, int(count) if count.is_integer() else count

    def has_strata(self) -> bool:
        for bucket in self._parts.keys() - self._stratified.keys():
            tallies = self.tallies(*bucket) if kind_of(bucket[0]).ready_made else ()
            keys = set[str]().union(*(counts for tally in tallies for counts in tally.counts.values()))
            self._stratified[bucket] = any(split_stratum(key)[1] for key in keys)
        return any(self._stratified.values())

    def changes(self) -> dict[str, bytes | None]:
        return self._parts.changes() | self.profiles.changes() | self.articles.changes()

    def load(self, chunks: Chunks) -> None:
        details = ((POST, self.profiles.load(chunks)), (NEWS, self.articles.load(chunks)))
        self._refresh({*self._parts.load(chunks), *((source, week) for source, weeks in details for week in weeks)})

    def _drop_all_but(self, partial: Partial) -> set[Bucket]:
        """Drop the partition's older tallies that a whole partial lacks."""
        partition, stamp = partial.partition, partial.progress.stamp
        older = {bucket for bucket, parts in self._parts.items() if partition in parts and parts[partition][0] <= stamp}
        gone = older - {(tally.source, tally.week) for tally in partial.tallies}
        for source, week in gone:
            del self._parts[source, week][partition]
            self._parts.touch((source, week))
        return gone

    def _refresh(self, buckets: set[Bucket]) -> None:
        for source, week in buckets:
            self._sums.pop((source, week), None)
            self._stratified.pop((source, week), None)
            if (tallies := self.tallies(source, week)) or week in self.activity.get(source, ()):
                activity = self.activity.setdefault(source, {})
                by_region = [counts for tally in tallies for counts in tally.counts.values()]
                size = sum(counts[ALL] if kind_of(source).counts_texts else len(counts) for counts in by_region)
                activity[week] = (size, max((tally.newest for tally in tallies), default=-inf))
                if activity[week][1] == -inf:  # All that the week had was imported, and has been taken back.
                    del activity[week]
                versions = self.versions.setdefault(source, {})
                versions[week] = versions.get(week, 0) + 1

    def _add_up(self, source: str, week: int) -> ByRegion:
        own: ByRegion = {}
        for tally in self.tallies(source, week):
            for region, counts in tally.counts.items():
                _add(own, region and normal_region(region), counts)  # Format 1 may hold `UK` beside `GB`.
        if kind_of(source).has_authors and own:
            for stored, authors in self.profiles.ill(week).items():
                if (region := stored and normal_region(stored)) in own:  # Otherwise its posts were dropped.
                    _add(own, region, {concept + ILL: float(count) for concept, count in authors.items()})
        if own.keys() == {UNPLACED}:
            return own | {ALL: own[UNPLACED]}
        sums: ByRegion = {}
        containing = self._geography.containing
        overlaps = kind_of(source).ready_made and (
            UNPLACED in own or any(whole != region and whole in own for region in own for whole in containing(region))
        )
        for region, counts in sorted(own.items()):
            for whole in containing(region):
                _add(sums, whole, self._share(region, whole, own) if overlaps else counts)
        return sums

    def _share(self, region: str, whole: str, own: ByRegion) -> dict[str, float]:
        """A ready-made value given for a whole already includes its parts, so these are not added on top."""
        above = {UNPLACED if whole == ALL else whole}
        if (country := country_of(region)) and whole in self._geography.containing(country):
            above.add(country)
        given = [own[one] for one in above - {region} if one in own]
        return {name: value for name, value in own[region].items() if not any(name in counts for counts in given)}


def _total(counts: dict[str, float]) -> float:
    """A signal's strata are not added on top of its whole population."""
    keys = zip(map(split_stratum, counts), counts.values(), strict=True)
    return fsum(value for (name, stratum), value in keys if not stratum or name not in counts)


def _add(sums: ByRegion, region: str, counts: dict[str, float]) -> None:
    if region not in sums:
        sums[region] = dict(counts)
        return
    into = sums[region]
    for signal, count in counts.items():
        into[signal] = into.get(signal, 0.0) + count
