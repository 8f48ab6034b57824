"""The alerts sent so far. One episode gets one alert, and an id is never used twice."""

from collections import defaultdict
from collections.abc import Callable

from msgspec import Struct, structs

from weekcast.engine.alerting.episodes import Episode, Review, listed, place
from weekcast.engine.alerting.rules import DIGEST_VERSION
from weekcast.engine.geography import Geography, RegionIndex
from weekcast.engine.state import Shelf
from weekcast.schemas.outputs import Alert, output_id
from weekcast.schemas.regions import normal_region
from weekcast.schemas.strata import shown_signal, with_stratum
from weekcast.schemas.weeks import Calendar


class SentAlert(Struct):
    alert: Alert
    source: str
    rules: int | None
    """A digest of the settings under which it last held. Only under those is it withdrawn, and never if None."""
    withdrawal: Alert | None = None
    version: int = 1
    """Of the way in which that digest was made."""


class Book:
    """`rules` gives the digest of the present settings for an alert and its source."""

    def __init__(self, calendar: Calendar, geography: Geography, rules: Callable[[Alert, str], int]) -> None:
        self._calendar, self._geography, self._rules = calendar, geography, rules
        self.entries: Shelf[str, SentAlert] = Shelf("alerts", str, SentAlert)

    def confirm(self, review: Review) -> list[SentAlert]:
        """Note the alerts that hold under the present settings. Return those that held under them, and do no longer."""
        episodes = RegionIndex(self._geography, ((episode.region, episode) for episode in review.episodes))
        lapsed = []
        for entry in self._standing(review):
            alert = entry.alert
            holds = _holds(review, episodes, alert, self._calendar.parse(alert.week))
            rules = self._rules(alert, entry.source)
            if entry.rules == rules and not holds:
                lapsed.append(entry)
            elif entry.rules not in (None, rules) and holds:
                entry.rules = rules
                self.entries.touch(alert.id)
        return lapsed

    def settle(self, review: Review) -> list[Alert]:
        """Withdraw the alerts that no longer hold, and raise those that are missing."""
        sent = list(map(self._withdraw, self.confirm(review)))
        standing: dict[int, RegionIndex[Alert]] = defaultdict(lambda: RegionIndex(self._geography))
        for entry in self._standing(review):
            standing[self._calendar.parse(entry.alert.week)].add(normal_region(entry.alert.region), entry.alert)
        for episode in review.episodes:
            then = (standing[week] for week in episode.weeks if week in standing)
            if not any(_is_about(alert, episode) for alerts in then for alert in alerts.nested(episode.region)):
                sent.append(alert := self._raise(review, episode))
                standing[episode.first].add(alert.region, alert)
        return sent

    def _standing(self, review: Review) -> list[SentAlert]:
        wanted = (review.kind, review.source, None)
        return [one for one in self.entries.values() if (one.alert.kind, one.source, one.withdrawal) == wanted]

    def _raise(self, review: Review, episode: Episode) -> Alert:
        week, signals = self._calendar.label(episode.first), sorted(episode.signals)
        alert_id = first_id = output_id(
            review.kind, episode.region, *filter(None, [episode.stratum]), "+".join(signals), week
        )
        times = 1
        while alert_id in self.entries:  # It was withdrawn, and holds again.
            times += 1
            alert_id = f"{first_id}/{times}"
        evidence = {"source": review.source} | episode.evidence
        alert = Alert(
            alert_id, review.kind, episode.region, week, signals, episode.message, evidence, stratum=episode.stratum
        )
        rules = None if episode.witnessed else self._rules(alert, review.source)
        self.entries.put(alert_id, SentAlert(alert, review.source, rules, version=DIGEST_VERSION))
        return alert

    def _withdraw(self, entry: SentAlert) -> Alert:
        alert = entry.alert
        signals = listed(list(map(shown_signal, _members(alert))))
        entry.withdrawal = structs.replace(
            alert,
            id=f"{alert.id}/withdrawn",
            message=f"Withdrawn: the {alert.kind.replace('_', ' ')} alert for {signals}"
            f"{place(alert.region)} in {alert.week} no longer holds, now that its data is corrected or more complete.",
            evidence={"source": entry.source, "withdrawn": True},
            supersedes=alert.id,
        )
        self.entries.touch(alert.id)
        return entry.withdrawal


def _holds(review: Review, episodes: RegionIndex[Episode], alert: Alert, week: int) -> bool:
    return review.holds(alert.region, _members(alert), week) or any(
        week in episode.weeks and _is_about(alert, episode) for episode in episodes.nested(alert.region)
    )


def _is_about(alert: Alert, episode: Episode) -> bool:
    """For an alert and an episode of nested regions."""
    # Each official series has its own threshold, so a part's passing it says nothing of the whole.
    same_place = normal_region(alert.region) == episode.region or alert.kind != "epidemic_threshold"
    return same_place and any(signal in episode.members for signal in _members(alert))


def _members(alert: Alert) -> list[str]:
    return [with_stratum(signal, alert.stratum) for signal in alert.signals]
