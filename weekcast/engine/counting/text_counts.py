"""Weekly counts of the posts and news whose ids one partition remembers."""

import collections
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from weekcast.engine.counting.contributions import Contributions, Effect
from weekcast.engine.counting.region_limit import RegionLimit
from weekcast.engine.counting.seen_ids import DELETED, IDS_LOST, Contribution, SeenIds
from weekcast.engine.messages import VOCABULARY, Bucket, Partial, Progress, Tally
from weekcast.engine.redefined import Definitions, differing
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue
from weekcast.schemas.sources import NEWS, POST


@dataclass
class Outcome:
    """What became of the events of a batch."""

    problems: list[tuple[int, str]] = field(default_factory=list)
    """Positions and reasons."""
    weeks: collections.Counter[int] = field(default_factory=collections.Counter)
    """How many events each week got."""
    redefined: set[str] = field(default_factory=set)
    """What the settings were found to have changed."""


class TextCounts:
    """Counts each post and article once, in the week of its time, and follows edits and deletes."""

    def __init__(self, seen: SeenIds, regions: RegionLimit, chunks: Chunks) -> None:
        self._seen, self._regions = seen, regions
        self.tallies: Shelf[Bucket, Tally] = Shelf("texts", Bucket, Tally)
        self.tallies.load(chunks)
        self.definitions: Shelf[str, dict[str, int]] = Shelf("definitions", str, dict[str, int])
        """By source: those under which this partition last read a text."""
        self.definitions.load(chunks)
        self._unsent: set[Bucket] = set()
        self._news = Partial(0, Progress())
        """Holds the reports and articles that have yet to be sent."""

    def add(self, batch: Contributions, arrival: float, outcome: Outcome) -> None:
        """Count the rows that may be counted, in order."""
        if any(effect.only_if_known for effect in batch.effects):
            batch = self._without_stray_edits(batch)
        if len(batch.rows) > 1 and self._may_pass_region_limit(batch.effects):
            for row in range(len(batch.rows)):
                self.add(batch.where(slice(row, row + 1)), arrival, outcome)
            return
        if reasons := self._reasons_to_refuse(batch.effects):
            chosen = batch.rows["effect"]
            refused = np.isin(chosen, list(reasons))
            positions = batch.positions[refused].tolist()
            outcome.problems += zip(positions, map(reasons.__getitem__, chosen[refused].tolist()), strict=True)
            batch = batch.where(~refused)
        batch = self._without_possible_repeats(batch, outcome)
        if len(batch.rows):
            self._note_times(batch, arrival, outcome.weeks)
            self.claim(batch, arrival)

    def claim(self, batch: Contributions, arrival: float) -> None:
        """Count the rows whose ids are new, and let edits and deletes replace what the others added."""
        seen, effects, keys, chosen = self._seen, batch.effects, batch.rows["key"].copy(), batch.rows["effect"]
        codes = np.array([seen.code(effect.contribution) for effect in effects], np.int32)[chosen]
        earlier, added = seen.claim(keys, codes, arrival)
        for entry, count in added:
            self._count(entry, count)
        is_detailed = np.array([effect.report is not None or effect.article is not None for effect in effects])
        may_replace = np.array([e.contribution.edited > -np.inf or e.contribution.source == NEWS for e in effects])
        notable = is_detailed[chosen] | may_replace[chosen] & (earlier >= 0)
        replaced: dict[int, Contribution] = {}
        for key, number, code in zip(*(column[notable].tolist() for column in (keys, chosen, earlier)), strict=True):
            if code < 0:
                self._pass_on(key, effects[number])
            elif entry_now := self._supersede(key, replaced.get(key, seen.entries[code]), effects[number]):
                replaced[key] = entry_now
        seen.replace(replaced, arrival)

    def read_under(self, source: str, definitions: Definitions, outcome: Outcome) -> None:
        """Call this before texts are added. If the definitions have changed, the newest week so far is marked."""
        if (before := self.definitions.get(source)) == definitions:
            return
        self.definitions.put(source, dict(definitions))
        buckets = [bucket for bucket, tally in self.tallies.items() if tally.source == source and tally.counts]
        if before is not None and buckets:
            tally, changed = self._tally(max(buckets)), differing(before, definitions)
            tally.redefined = sorted(changed.union(tally.redefined))
            outcome.redefined |= changed

    def undo_article(self, key: int, imported: float) -> None:
        """Take back an article if it was this import that brought it. It counts again if it comes again."""
        entry = self._seen.find(key)
        if entry and entry.edited == imported:
            self._seen.replace({key: Contribution(NEWS, entry.week)}, 0.0)
            self._count(entry, -1)
            self._news.articles.setdefault(entry.week, {})[key] = None
            if not (tally := self._tally(entry[:2])).counts:
                tally.newest = -np.inf

    def withdraw_report(self, key: int, week: int) -> None:
        self._news.reports.setdefault(week, {})[key] = None

    def mark_forgotten(self, bucket: Bucket) -> None:
        if bucket in self.tallies:
            self._tally(bucket).forgotten = True

    def reopen(self, bucket: Bucket, arrival: float) -> None:
        """Take a forgotten week's texts again, from the newest that it has counted on."""
        self._seen.remember_again(bucket, arrival, self.tallies[bucket].newest if bucket in self.tallies else -np.inf)
        if bucket in self.tallies:
            tally = self._tally(bucket)
            tally.forgotten = False
            # A remembered week's counts are the sum of its ids' entries, so made-up ids stand in for the lost ones.
            for region, counts in tally.counts.items():
                for signal, count in counts.items():
                    code = self._seen.code(Contribution(*bucket, region, (signal,)))
                    keys = np.frombuffer(secrets.token_bytes(8 * int(count)), np.uint64).copy()
                    self._seen.claim(keys, np.full(len(keys), code, np.int32), arrival)

    def drop(self, is_unwanted: Callable[[str, str], bool]) -> set[str]:
        """Remove the counts and ids of some sources and regions, and return the sources that had any."""
        entries, (keys, codes) = self._seen.entries, self._seen.rows()
        detailed = np.array(
            [(one.reported or one.source == NEWS) and is_unwanted(one.source, one.region) for one in entries], bool
        )
        for key, code in zip(keys[detailed[codes]].tolist(), codes[detailed[codes]].tolist(), strict=True):
            details = self._news.articles if entries[code].source == NEWS else self._news.reports
            details.setdefault(entries[code].week, {})[key] = None
        self._seen.drop(lambda entry: bool(entry.signals) and is_unwanted(entry.source, entry.region))
        sources = set()
        for bucket, tally in self.tallies.items():
            for region in [region for region in tally.counts if is_unwanted(tally.source, region)]:
                del self._tally(bucket).counts[region]
                tally.newest = tally.newest if tally.counts else -np.inf
                sources.add(tally.source)
        return sources

    def resend_all(self) -> None:
        self._unsent.update(self.tallies)

    def unsent(self) -> Partial:
        """Copies of the tallies that changed since the last call, and the reports and articles that came or went."""
        news, tallies = self._news, [self.tallies[bucket] for bucket in self._unsent]
        news.tallies = [structs.replace(t, counts={r: dict(c) for r, c in t.counts.items()}) for t in tallies]
        self._news, self._unsent = Partial(0, Progress()), set()
        return news

    def changes(self) -> dict[str, bytes | None]:
        return self.tallies.changes() | self.definitions.changes()

    def _without_stray_edits(self, batch: Contributions) -> Contributions:
        """Edits of posts from before a feed began would make a few posts a week look like the usual volume."""
        keys, doubtful = batch.rows["key"], _where(batch, (effect.only_if_known for effect in batch.effects))
        beside, kept = set(keys[~doubtful].tolist()), ~doubtful
        kept[doubtful] = [key in beside or self._seen.find(key) is not None for key in keys[doubtful].tolist()]
        return batch.where(kept)

    def _without_possible_repeats(self, batch: Contributions, outcome: Outcome) -> Contributions:
        """Refuse the rows from a time of which the ids are lost."""
        buckets = [effect.contribution[:2] for effect in batch.effects]
        lost = {bucket: self._seen.lost_through(bucket) for bucket in set(buckets)}
        if max(lost.values(), default=-np.inf) == -np.inf:
            return batch
        refused = batch.rows["time"] <= np.array([lost[bucket] for bucket in buckets])[batch.rows["effect"]]
        outcome.problems += ((position, IDS_LOST) for position in batch.positions[refused].tolist())
        return batch.where(~refused)

    def _may_pass_region_limit(self, effects: list[Effect]) -> bool:
        """If so, whether a row is counted depends on each one before it."""
        buckets = {effect.contribution[:2] for effect in effects}
        if all(len(self._regions_of(bucket)) + len(effects) <= limits.REGIONS for bucket in buckets):
            return False
        return any(self._regions.is_made_up(effect.contribution.region) for effect in effects)

    def _reasons_to_refuse(self, effects: list[Effect]) -> dict[int, str]:
        reasons = {}
        buckets = {effect.contribution[:2] for effect in effects}
        if any(self._seen.is_forgotten(one) or len(self._regions_of(one)) >= limits.REGIONS for one in buckets):
            for number, entry in enumerate(effect.contribution for effect in effects):
                try:
                    self._seen.check_remembered(entry[:2])
                    self._regions.check(entry.region, self._regions_of(entry[:2]))
                except BadValue as error:
                    reasons[number] = str(error)
        return reasons

    def _regions_of(self, bucket: Bucket) -> dict[str, dict[str, float]]:
        return self.tallies[bucket].counts if bucket in self.tallies else {}

    def _note_times(self, batch: Contributions, arrival: float, weeks: collections.Counter[int]) -> None:
        numbers: dict[Bucket, int] = {}
        by_effect = np.array([numbers.setdefault(effect.contribution[:2], len(numbers)) for effect in batch.effects])
        by_row, latest = by_effect[batch.rows["effect"]], np.full(len(numbers), -np.inf)
        np.maximum.at(latest, by_row, batch.rows["time"])
        sizes = np.bincount(by_row, minlength=len(numbers))
        for bucket, size, newest in zip(numbers, sizes.tolist(), latest.tolist(), strict=True):
            if size and bucket[0] != DELETED:
                weeks[bucket[1]] += size
                if bucket not in self.tallies:
                    self._seen.open(bucket, arrival)
                    self.tallies[bucket] = Tally(*bucket, -np.inf, vocabulary=VOCABULARY)
                if newest > self.tallies[bucket].newest:
                    self._tally(bucket).newest = newest

    def _supersede(self, key: int, old: Contribution, effect: Effect) -> Contribution | None:
        """The id's new entry, if the effect replaces the old one."""
        entry = effect.contribution
        if entry == old and effect.report:
            self._news.repeated_reports.setdefault(entry.week, {})[key] = effect.report
        # An article is replaced only once its import has been undone.
        if old.signals if entry.source == NEWS else entry.edited <= old.edited:
            return None
        if entry.source == DELETED:  # The id stays marked, so that the post is not counted if it comes again.
            entry = Contribution(POST, old.week, edited=np.inf)
        self._count(old, -1)
        self._count(entry, 1)
        if old.reported and (not entry.reported or old.week != entry.week):
            self.withdraw_report(key, old.week)
        self._pass_on(key, effect)
        return entry

    def _pass_on(self, key: int, effect: Effect) -> None:
        if effect.report:
            self._news.reports.setdefault(effect.contribution.week, {})[key] = effect.report
        if effect.article:
            self._news.articles.setdefault(effect.contribution.week, {})[key] = effect.article

    def _count(self, entry: Contribution, times: int) -> None:
        if not entry.signals:
            return
        regions = self._tally(entry[:2]).counts
        counts = regions.setdefault(entry.region, {})
        for signal in entry.signals:
            counts[signal] = counts.get(signal, 0.0) + times
            if not counts[signal]:
                del counts[signal]
        if not counts:
            del regions[entry.region]

    def _tally(self, bucket: Bucket) -> Tally:
        self.tallies.touch(bucket)
        self._unsent.add(bucket)
        return self.tallies[bucket]


def _where(batch: Contributions, by_effect: Iterable[bool]) -> NDArray[np.bool_]:
    return np.fromiter(by_effect, bool, len(batch.effects))[batch.rows["effect"]]
