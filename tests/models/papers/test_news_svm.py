from itertools import pairwise
from statistics import fmean

import numpy as np
import pytest

from tests.models.papers.simulated import FIRST, history_of, past_at
from weekcast.models.papers import news_svm
from weekcast.models.papers.blocks import LAST, SVM, USUAL, block_table, score_blocks
from weekcast.models.papers.directions import NewsSvmParameters
from weekcast.models.papers.indicators import indicators
from weekcast.models.papers.steps import Steps

QUICK = NewsSvmParameters(costs=(1.0, 10.0), gammas=(0.01, 0.1))


def told_by_the_news(weeks=200, lead=1):
    """The figure goes up or down by 1 at random, and the news of `lead` weeks before says which."""
    rises = np.random.default_rng(0).random(weeks) < 0.5
    figures = 50 + np.cumsum(np.where(rises, 1.0, -1.0))
    return figures, history_of(figures, {"keyword:flu": 9 * np.roll(rises, -lead), "all": 10 + rises}, "news")


def test_it_steps_from_the_newest_figure_to_this_week_and_the_next():
    figures, history = told_by_the_news()
    model = news_svm.fit(QUICK, past_at(history, 150), dict(past_at(history, 150).figures))
    points = [model.estimate(past_at(history, at)) for at in range(150, 170)]
    assert [(point.value, point.next_week) for point in points] == list(pairwise(figures[150:171]))
    assert "signals: keyword:flu\n" in model.details()


def test_blocks_are_scored_beside_the_baselines():
    _, history = told_by_the_news()
    tallies = score_blocks(history, QUICK, FIRST + 140, FIRST + 199)
    assert tallies[SVM].block_rmses == [0] * 5
    assert max(fmean(tallies[name].week_right) for name in (LAST, USUAL)) < 0.7
    assert block_table(history, QUICK, FIRST + 188, FIRST + 199).startswith("Directions of 12 weeks")


def test_a_week_is_never_told_by_its_own_news():
    _, history = told_by_the_news(lead=0)
    assert fmean(score_blocks(history, QUICK, FIRST + 140, FIRST + 199)[SVM].week_right) < 0.7


def test_steps_are_the_means_at_each_level():
    steps = Steps.of({1: 0.0, 2: 2.0, 3: 0.5, 4: 4.5, 5: 15.0, 6: 9.0})
    assert steps.walk(0.7, [True]) == [3.7]
    assert steps.walk(99, [False]) == [93]
    assert steps.walk(1, [False]) == [0]


def test_indicators_of_silence_are_neutral():
    assert indicators(np.zeros((1, 13, 1)))[0] == pytest.approx([0, *[0, 0, 0, 0.5] * 3, 0, 0])
