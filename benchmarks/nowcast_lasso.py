"""A cheap stand-in for ARGO (Yang, Santillana and Kou, 2015), to compare with on cases that have no anchor."""

import warnings

import numpy as np
from sklearn.linear_model import Lasso, LassoCV

from weekcast.models.contract import History

LAGS, WINDOW, TUNING_WEEKS = 52, 104, 26


def weekly_lasso(history: History, weeks: list[int]) -> list[float]:
    """Each week, a lasso on the last 104 figures as then known, from 52 lags and the signals, all in logarithms."""
    warnings.simplefilter("ignore")
    signals, estimates = np.log1p(np.nan_to_num(history.values)), []
    lasso = Lasso(warm_start=True, tol=1e-3, max_iter=200)
    for number, week in enumerate(weeks):
        known, figures = map(
            np.array, zip(*sorted(history.figures.known(history.calendar.end(week)).items()), strict=True)
        )
        shift = 0.05 * figures.mean() + 1e-9
        logs = np.log(figures + shift)
        rows = np.append(known[known >= history.first_week][-WINDOW:], week)
        lags = np.searchsorted(known, rows[:, None] - history.target.delay - np.arange(LAGS), side="right") - 1
        terms = logs[np.maximum(lags, 0)]
        if history.columns:
            terms = np.hstack([terms, signals[rows - history.first_week]])
        spread = terms[:-1].std(axis=0)
        terms = (terms - terms[:-1].mean(axis=0)) / np.where(spread > 1e-6, spread, np.inf)
        training = terms[:-1], logs[1 - len(rows) :]
        if number % TUNING_WEEKS == 0:
            lasso.alpha = LassoCV(cv=4, alphas=10, eps=0.01, tol=1e-2, max_iter=200).fit(*training).alpha_
        level = lasso.fit(*training).predict(terms[-1:])[0]
        estimates.append(max(float(np.exp(min(level, logs.max() + 0.7))) - shift, 0.0))
    return estimates
