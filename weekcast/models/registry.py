"""Models by name. Importing this is cheap: each model's libraries load when it is made."""

from importlib import import_module
from typing import TYPE_CHECKING

from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Target

if TYPE_CHECKING:
    from weekcast.models.replay import Replay

MODELS = {
    "default": "weekcast.models.default",
    "lasso": "weekcast.models.papers.lasso",
    "pls-svr": "weekcast.models.papers.pls_svr",
    "news-svm": "weekcast.models.papers.news_svm",
}
"""Each module has a function `forecaster(target)`."""


def make_forecaster(target: Target) -> "Replay":
    """A new forecaster of the target's model, or `WeekcastError` if its name or parameters are wrong."""
    if target.model not in MODELS:
        raise WeekcastError(f"unknown model {target.model!r} for {target.name!r}: choose from {', '.join(MODELS)}")
    return import_module(MODELS[target.model]).forecaster(target)


def check_model(target: Target) -> None:
    """Raise at start-up what `make_forecaster` would raise later."""
    if target.model != "default" or target.parameters:
        make_forecaster(target)
