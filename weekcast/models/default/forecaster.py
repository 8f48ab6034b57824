"""The default model, and River's own regressors in its place."""

from typing import Annotated

from msgspec import Meta, structs
from river import base

from weekcast.models.contract import read_parameters
from weekcast.models.default.online import RiverLearner
from weekcast.models.nowcaster import Nowcaster
from weekcast.models.replay.forecaster import Replay
from weekcast.schemas.settings import Target
from weekcast.schemas.settings.base import Section

_USUAL = Nowcaster()


class Parameters(Section, frozen=True):
    """The `parameters` of a target with the default model. `Nowcaster` describes them."""

    pools: Annotated[tuple[Annotated[int, Meta(ge=1, le=10_000)], ...], Meta(min_length=1, max_length=10)] = (
        _USUAL.pools
    )
    penalty: Annotated[float, Meta(ge=1e-4, le=1e6)] = _USUAL.penalty
    half_life: Annotated[float, Meta(ge=4)] = _USUAL.half_life


def forecaster(target: Target) -> Replay:
    parameters = structs.asdict(read_parameters(target, Parameters))
    return Replay(lambda: RiverLearner(Nowcaster(**parameters)), pooled=True)


def river_forecaster(regressor: base.Regressor) -> Replay:
    """A forecaster that runs fresh clones of any River regressor or pipeline."""
    return Replay(lambda: RiverLearner(regressor.clone()))
