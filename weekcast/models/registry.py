"""Models by name. Importing this is cheap: each model's libraries load when it is made."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Target

if TYPE_CHECKING:
    from weekcast.models.contract import History
    from weekcast.models.replay.forecaster import Replay

MODELS = {
    "default": "weekcast.models.default.forecaster",
    "lasso": "weekcast.models.papers.lasso",
    "pls-svr": "weekcast.models.papers.pls_svr",
    "news-svm": "weekcast.models.papers.news_svm",
}
"""Each module has `forecaster(target)`, and may have `evaluation(history, first_week, last_week)`."""


def make_forecaster(target: Target) -> "Replay":
    """A new forecaster of the target's model, or `WeekcastError` if its name or parameters are wrong."""
    return _module(target).forecaster(target)


def check_model(target: Target) -> None:
    """Raise at start-up what `make_forecaster` would raise later."""
    if target.model != "default" or target.parameters:
        make_forecaster(target)


def own_evaluation(history: "History", first_week: int, last_week: int) -> str:
    """The scores that the model's paper reports, for a person to read. Empty if they are the usual ones."""
    evaluation = getattr(_module(history.target), "evaluation", None)
    return evaluation(history, first_week, last_week) if evaluation else ""


def _module(target: Target) -> ModuleType:
    if target.model.startswith("river."):
        return import_module("weekcast.models.river_models")
    if target.model.lower() not in MODELS:
        raise WeekcastError(
            f"unknown model {target.model!r} for {target.name!r}: choose from {', '.join(MODELS)}, "
            "or one of River's regressors, such as river.linear_model.LinearRegression"
        )
    return import_module(MODELS[target.model.lower()])
