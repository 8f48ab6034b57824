"""River's own regressors, by name."""

import inspect
import re
from importlib import import_module

from river import base

from weekcast.models.default.forecaster import river_forecaster
from weekcast.models.replay.forecaster import Replay
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Target

_NAME = re.compile(r"(river\.[a-z][a-z_]*)\.([A-Z]\w*)", re.ASCII)


def forecaster(target: Target) -> Replay:
    """The regressor that `target.model` names, made with `target.parameters`."""
    kind = _regressor_class(target.model)
    seed = {"seed": 0} if "seed" in inspect.signature(kind).parameters else {}
    try:
        regressor = kind(**(seed | target.parameters))
        trial = regressor.clone()  # Most of River's regressors check their parameters only by using them.
        for value in (0.1, 0.2):
            trial.learn_one({0: value}, value)
            float(trial.predict_one({0: value}) or 0.0)
    except Exception as error:
        raise WeekcastError(f"model {target.model!r} of {target.name!r} does not work as set: {error}") from None
    return river_forecaster(regressor)


def _regressor_class(name: str) -> type[base.Regressor]:
    kind = None
    if match := _NAME.fullmatch(name):
        try:
            kind = getattr(import_module(match[1]), match[2], None)
        except ImportError:
            kind = None
    if not (isinstance(kind, type) and issubclass(kind, base.Regressor)):
        raise WeekcastError(f"{name!r} is not one of River's regressors, such as river.linear_model.LinearRegression")
    return kind
