"""The model of each family of series, with its stored snapshots."""

from typing import NamedTuple

from weekcast.engine.state import Chunks, Shelf
from weekcast.models.contract import JointForecaster
from weekcast.models.families import FamilyKey, family_of, jointly
from weekcast.models.registry import make_forecaster
from weekcast.schemas.settings import Target


class _SnapshotKey(NamedTuple):
    target: str
    family: int
    corrected: bool
    week: int


class FamilyModels:
    """Corrected figures are another past than those as issued, and get their own model so that neither starts again."""

    def __init__(self) -> None:
        self._models: dict[tuple[FamilyKey, bool], JointForecaster] = {}
        self._snapshots: Shelf[_SnapshotKey, tuple[int, bytes]] = Shelf("models", _SnapshotKey, tuple[int, bytes])

    def of(self, target: Target, corrected: bool = False) -> JointForecaster:
        """The model that the board keeps for the target's family."""
        if (key := (family_of(target), corrected)) not in self._models:
            self._models[key] = self.resumed(target, corrected)
        return self._models[key]

    def resumed(self, target: Target, corrected: bool) -> JointForecaster:
        """A new model, which starts from the stored snapshots. Those of the figures as issued serve until corrected."""
        model = jointly(make_forecaster(target))
        if resume := getattr(model, "resume", None):
            family = family_of(target)
            resume(self._stored(family, False) | (self._stored(family, True) if corrected else {}))
        return model

    def store(self, family: FamilyKey) -> None:
        """Keep the family's newest snapshots in place of older ones. They change once in four weeks of history."""
        for corrected in (False, True):
            if snapshots := getattr(self._models.get((family, corrected)), "snapshots", None):
                self._replace(family, corrected, snapshots())

    def forget(self, family: FamilyKey, corrected: bool) -> None:
        self._models.pop((family, corrected), None)
        self._replace(family, corrected, {})

    def keep_only(self, families: set[FamilyKey]) -> None:
        """Drop what belongs to settings that are gone."""
        for key in [key for key in self._snapshots if key[:2] not in families]:
            self._snapshots.drop(key)

    def changes(self) -> dict[str, bytes | None]:
        return self._snapshots.changes()

    def load(self, chunks: Chunks) -> None:
        self._snapshots.load(chunks)

    def _stored(self, family: FamilyKey, corrected: bool) -> dict[int, tuple[int, bytes]]:
        return {key.week: one for key, one in self._snapshots.items() if key[:3] == (*family, corrected)}

    def _replace(self, family: FamilyKey, corrected: bool, fresh: dict[int, tuple[int, bytes]]) -> None:
        stored = self._stored(family, corrected)
        for week in stored.keys() | fresh.keys():
            if week not in fresh:
                self._snapshots.drop(_SnapshotKey(*family, corrected, week))
            elif fresh[week] != stored.get(week):
                self._snapshots.put(_SnapshotKey(*family, corrected, week), fresh[week])
