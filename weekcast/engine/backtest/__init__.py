"""Replay history through the stream's own forecaster, and score it beside two baselines."""

from weekcast.engine.backtest.plan import Plan
from weekcast.engine.backtest.results import MODEL, PERSISTENCE, WITHOUT_SIGNALS, Backtest, JointBacktest
from weekcast.engine.backtest.running import Model, backtest, backtest_many

__all__ = [
    "MODEL",
    "PERSISTENCE",
    "WITHOUT_SIGNALS",
    "Backtest",
    "JointBacktest",
    "Model",
    "Plan",
    "backtest",
    "backtest_many",
]
