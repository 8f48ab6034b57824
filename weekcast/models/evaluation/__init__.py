"""Scores, baselines and the ways of training that a backtest compares."""
