"""Streaming disease nowcasts and alerts. For the functions that take and give DataFrames, see docs/python.md."""

from importlib import import_module

TYPE_CHECKING = False  # Type checkers take this name as true, and it spares the import of `typing`.
if TYPE_CHECKING:
    from weekcast.frames.backtests import backtest
    from weekcast.frames.deployments import export
    from weekcast.frames.drawing import chart
    from weekcast.frames.nowcasts import nowcast, outbreaks
    from weekcast.frames.scores import score
    from weekcast.frames.texts import counts, tag
    from weekcast.schemas.errors import WeekcastError

__all__ = ["WeekcastError", "backtest", "chart", "counts", "export", "nowcast", "outbreaks", "score", "tag"]

# Every command imports this package, so each name's module is loaded only when the name is first used.
_HOMES = {
    "WeekcastError": "schemas.errors",
    "backtest": "frames.backtests",
    "chart": "frames.drawing",
    "counts": "frames.texts",
    "export": "frames.deployments",
    "nowcast": "frames.nowcasts",
    "outbreaks": "frames.nowcasts",
    "score": "frames.scores",
    "tag": "frames.texts",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'weekcast' has no attribute {name!r}")
        return getattr(import_module(f"weekcast.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
