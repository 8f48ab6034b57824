"""The alerts sent so far. One episode gets one alert and one end, and an id is never used twice."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from msgspec import structs

from weekcast.engine.alerting.entries import SentAlert
from weekcast.engine.alerting.episodes import QUIET_WEEKS, Episode, Review, members
from weekcast.engine.alerting.rules import DIGEST_VERSION
from weekcast.engine.geography import Geography, RegionIndex
from weekcast.engine.state import Shelf
from weekcast.schemas.outputs import Alert, output_id
from weekcast.schemas.regions import normal_region
from weekcast.schemas.weeks import Calendar


class _Standing:
    """The entries of one kind and source that have not been withdrawn, by week and region."""

    def __init__(self, calendar: Calendar, geography: Geography, entries: list[SentAlert]) -> None:
        self._calendar = calendar
        self._by_week: dict[int, RegionIndex[SentAlert]] = defaultdict(lambda: RegionIndex(geography))
        self.entries: list[SentAlert] = []
        for entry in entries:
            self.add(entry)

    def add(self, entry: SentAlert) -> None:
        self.entries.append(entry)
        self._by_week[self._calendar.parse(entry.alert.week)].add(normal_region(entry.alert.region), entry)

    def about(self, episode: Episode) -> list[SentAlert]:
        weeks = (self._by_week[week] for week in episode.weeks if week in self._by_week)
        return [entry for entries in weeks for entry in entries.nested(episode.region) if _is_about(entry, episode)]


class Book:
    """`rules` gives the digest of the present settings for an alert and its source."""

    def __init__(self, calendar: Calendar, geography: Geography, rules: Callable[[Alert, str], int]) -> None:
        self._calendar, self._geography, self._rules = calendar, geography, rules
        self.entries: Shelf[str, SentAlert] = Shelf("alerts", str, SentAlert)

    def confirm(self, review: Review) -> list[SentAlert]:
        """Note the alerts that hold under the present settings. Return those that held under them, and do no longer."""
        standing, lapsed = self._standing(review), []
        in_episodes = {entry.alert.id for episode in review.episodes for entry in standing.about(episode)}
        for entry in standing.entries:
            alert = entry.alert
            week = self._calendar.parse(alert.week)
            holds = alert.id in in_episodes or review.holds(alert.region, members(entry.alert), week)
            rules = self._rules(alert, entry.source)
            if entry.rules == rules and not holds:
                lapsed.append(entry)
            elif entry.rules not in (None, rules) and holds:
                entry.rules = rules
                self.entries.touch(alert.id)
        return lapsed

    def settle(self, review: Review, closed: int) -> list[Alert]:
        """Withdraw the alerts that no longer hold, raise those that are missing, and end those that are over."""
        sent = list(map(self._withdraw, self.confirm(review)))
        standing = self._standing(review)
        for episode in review.episodes:
            if not standing.about(episode):
                sent.append(self._raise(review, episode, standing))
        sent += self._follow(review, standing, closed)
        relapses = []
        for episode in review.episodes:
            own = standing.about(episode) if episode.ending > closed else []
            lasts = [entry.last for entry in own if entry.ended and entry.last is not None]
            if own and len(lasts) == len(own) and (relapse := episode.relapse(max(lasts))):
                relapses.append(self._raise(review, relapse, standing))
        return sent + relapses + (self._follow(review, standing, closed) if relapses else [])

    def end_overdue(self, closed: int) -> list[Alert]:
        """End the alerts that no review has ended, such as those of a source that is no longer watched."""
        ongoing = [entry for entry in self.entries.values() if entry.state == "ongoing"]
        return [record for entry in ongoing for record in self._end_if_due(entry, closed)]

    def _standing(self, review: Review) -> _Standing:
        wanted = (review.kind, review.source, None)
        entries = [one for one in self.entries.values() if (one.alert.kind, one.source, one.withdrawal) == wanted]
        return _Standing(self._calendar, self._geography, entries)

    def _follow(self, review: Review, standing: _Standing, closed: int) -> list[Alert]:
        """Note how far each ongoing alert's episodes reach, and return the ends."""
        episodes, sent = defaultdict(list), []
        for episode in review.episodes:
            for entry in standing.about(episode):
                episodes[entry.alert.id].append(episode)
        for entry in (entry for entry in standing.entries if not entry.ended):
            last, ends = entry.last, entry.ends
            if own := episodes[entry.alert.id]:
                last, ends = max(one.weeks[-1] for one in own), max(one.ending for one in own)
            if review.is_over(entry.alert):
                ends = closed
            details = entry.details
            if entry.followed:
                details = self._details(review, entry, closed + 1 if ends is None or ends > closed else ends)
            if (last, ends, details) != (entry.last, entry.ends, entry.details):
                entry.last, entry.ends, entry.details = last, ends, details
                self.entries.touch(entry.alert.id)
            sent += self._end_if_due(entry, closed)
        return sent

    def _details(self, review: Review, entry: SentAlert, until: int) -> dict[str, Any]:
        fresh = entry.details | review.details(entry.alert, until)
        return {name: value for name, value in fresh.items() if value != entry.alert.evidence.get(name)}

    def _end_if_due(self, entry: SentAlert, closed: int) -> list[Alert]:
        if entry.last is None:
            entry.last = self._calendar.parse(entry.alert.week)
        if closed >= (entry.last + QUIET_WEEKS + 1 if entry.ends is None else entry.ends):
            entry.ended = True
            self.entries.touch(entry.alert.id)
            return [entry.end_record(self._calendar)] if entry.followed else []
        if not entry.followed:
            entry.followed = True
            self.entries.touch(entry.alert.id)
        return []

    def _raise(self, review: Review, episode: Episode, standing: _Standing) -> Alert:
        week, signals = self._calendar.label(episode.first), sorted(episode.signals)
        alert_id = first_id = output_id(
            review.kind, episode.region, *filter(None, [episode.stratum]), "+".join(signals), week
        )
        times = 1
        while alert_id in self.entries:  # It ended or was withdrawn, and holds again.
            times += 1
            alert_id = f"{first_id}/{times}"
        evidence = {"source": review.source} | episode.evidence
        alert = Alert(
            *(alert_id, review.kind, episode.region, week, signals, episode.message, evidence),
            stratum=episode.stratum,
            state="ongoing",
        )
        alert = structs.replace(alert, evidence=evidence | review.details(alert, episode.first))
        rules = None if episode.witnessed else self._rules(alert, review.source)
        self.entries.put(alert_id, SentAlert(alert, review.source, rules, version=DIGEST_VERSION, followed=True))
        standing.add(self.entries[alert_id])
        return alert

    def _withdraw(self, entry: SentAlert) -> Alert:
        entry.withdrawal = entry.withdrawal_record()
        self.entries.touch(entry.alert.id)
        return entry.withdrawal


def _is_about(entry: SentAlert, episode: Episode) -> bool:
    """For an alert and an episode of nested regions."""
    # Each official series has its own threshold, so a part's passing it says nothing of the whole.
    same_place = normal_region(entry.alert.region) == episode.region or entry.alert.kind != "epidemic_threshold"
    return same_place and any(signal in episode.members for signal in members(entry.alert))
