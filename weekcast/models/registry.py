"""Models by name. Importing this is cheap: each model's libraries load when it is made."""

import inspect
import re
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Target

if TYPE_CHECKING:
    from river import base

    from weekcast.models.contract import Forecaster, History

MODELS = {
    "default": "weekcast.models.default.forecaster",
    "lasso": "weekcast.models.papers.lasso",
    "pls-svr": "weekcast.models.papers.pls_svr",
    "news-svm": "weekcast.models.papers.news_svm",
}
"""Each module has `forecaster(target)`, and may have `evaluation(history, first_week, last_week)`."""
_RIVER = "river."
_RIVER_NAME = re.compile(r"(river\.[a-z][a-z_]*)\.([A-Z]\w*)", re.ASCII)


def make_forecaster(target: Target) -> "Forecaster":
    """A new forecaster of the target's model, or `WeekcastError` if its name or parameters are wrong."""
    return _river_forecaster(target) if target.model.startswith(_RIVER) else _module(target).forecaster(target)


def check_model(target: Target) -> None:
    """Raise at start-up what `make_forecaster` would raise later."""
    if target.model != "default" or target.parameters:
        make_forecaster(target)


def own_evaluation(history: "History", first_week: int, last_week: int) -> str:
    """The scores that the model's paper uses, for a person to read. Empty if they are the usual ones."""
    if history.target.model.startswith(_RIVER):
        return ""
    evaluation = getattr(_module(history.target), "evaluation", None)
    return evaluation(history, first_week, last_week) if evaluation else ""


def _module(target: Target) -> ModuleType:
    if target.model.lower() not in MODELS:
        raise WeekcastError(
            f"unknown model {target.model!r} for {target.name!r}: choose from {', '.join(MODELS)}, "
            "or one of River's regressors, such as river.linear_model.LinearRegression"
        )
    return import_module(MODELS[target.model.lower()])


def _river_forecaster(target: Target) -> "Forecaster":
    """The regressor that `target.model` names, made with `target.parameters`."""
    from weekcast.models.default.forecaster import river_forecaster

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


def _regressor_class(name: str) -> "type[base.Regressor]":
    from river import base

    kind = None
    if match := _RIVER_NAME.fullmatch(name):
        try:
            kind = getattr(import_module(match[1]), match[2], None)
        except ImportError:
            kind = None
    if not (isinstance(kind, type) and issubclass(kind, base.Regressor)):
        raise WeekcastError(f"{name!r} is not one of River's regressors, such as river.linear_model.LinearRegression")
    return kind
