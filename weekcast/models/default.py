"""The default model."""

from weekcast.models.baselines import Persistence
from weekcast.models.replay import Replay
from weekcast.schemas.settings import Target


def forecaster(target: Target) -> Replay:
    return Replay(Persistence)
