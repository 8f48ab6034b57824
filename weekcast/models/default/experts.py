"""Three regressions correct the expected figure by the signals, each as far as its corrections have proved right.

The first asks what figure each signal's own line points to, and so follows a wave beyond any before. The second asks
how far the signals have moved since the newest figure, and the third how far they stand above the last months. Those
two mind neither a poor line nor a poor outlook. `tuning.EXPERTS` defines them.
"""

from typing import NamedTuple

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.default.examples import Example, by_term, departure
from weekcast.models.maths.ridge import OnlineRidge

REVISED_WEEKS = 13
"""How many of the last examples are kept, so that their figures can be revised."""
_DAY, _EXPECTED, _SHIFT, _DEPARTURE, _WEIGHT, _TERMS = 0, 1, 2, 3, 4, slice(5, None)
"""The columns of a kept example."""
_FIRST_WEIGHTS, _CAUTIONS = np.array([(expert.weight, expert.caution) for expert in tuning.EXPERTS]).T


class Correction(NamedTuple):
    departure: float
    slopes: Floats
    """By term of the example."""
    narrowing: float
    """The size of errors so far, with corrections against without."""


class Experts:
    """The experts for one gap since the newest figure."""

    STORED = ("ridges", "coefficients", "examples", "products", "record")

    def __init__(self, gap: int, pools: int, penalty: float, half_life: float) -> None:
        self._starts = np.array([by_term(expert.start, pools) for expert in tuning.EXPERTS])
        self._freedoms = np.array([by_term(expert.freedoms, pools) for expert in tuning.EXPERTS])
        self._own = [np.flatnonzero(freedoms) for freedoms in self._freedoms]
        self.ridges = [OnlineRidge(penalty, 0.5 ** (1 / half_life)) for _ in self._own]
        self.coefficients = np.repeat(self._starts[None], gap, axis=0)
        """By expert and term, after each of the last `gap` figures. The first are those that the next week was
        estimated with, so the record does not flatter them with figures that had yet to come."""
        self.examples = np.zeros((0, _TERMS.start + self._freedoms.shape[1]))
        self.products = np.zeros((len(self.ridges), len(self.ridges) + 1))
        """Running sums of each expert's correction times each one's, and times the departure that followed."""
        self.record = np.zeros(4)
        """Running sums of weeks, of spreads squared, and of errors with and without the correction."""

    @property
    def weeks(self) -> float:
        """How many it has learned lately."""
        return float(self.record[0])

    def learn(self, example: Example, figure: float) -> None:
        departed = float(example.departure(figure))
        self._add_to_record(example, departed, example.weight(figure, tuning.RECORD_HIGH_WEEK_POWER))
        weight, rests = example.weight(figure, tuning.HIGH_WEEK_POWER), departed - self._starts @ example.terms
        for ridge, row, rest in zip(self.ridges, self._rows(example.terms), rests, strict=True):
            ridge.learn_many(row[None], [rest], weight)
        self.coefficients = np.concatenate([self.coefficients[1:], self._newest_coefficients()[None]])
        self.examples[:, _WEIGHT] *= self.ridges[0].memory
        kept = [example.day, example.start.expected, example.shift, departed, weight, *example.terms]
        self.examples = np.concatenate([self.examples[1 - REVISED_WEEKS :], [kept]])

    def revise(self, day: float, figure: float) -> None:
        """Replace the figure of one of the last examples. The record keeps the first."""
        for at in np.flatnonzero(self.examples[:, _DAY] == day):
            kept = self.examples[at]
            change = departure(figure, kept[_EXPECTED], kept[_SHIFT]) - kept[_DEPARTURE]
            kept[_DEPARTURE] += change
            for ridge, row in zip(self.ridges, self._rows(kept[_TERMS]), strict=True):
                ridge.correct(row, change, kept[_WEIGHT])
            self.coefficients[-1] = self._newest_coefficients()

    def rescale(self, factor: float) -> None:
        self.examples[:, [_EXPECTED, _SHIFT]] *= factor

    def correction(self, example: Example) -> Correction:
        weights = self._weights(example) * self._confidences(example)
        slopes = weights @ self.coefficients[-1]
        wanted = float(slopes @ example.terms)
        made = _credible(example, wanted)
        narrowing = float(np.divide(*(self.record[2:] + tuning.NARROWING_DOUBT)))
        return Correction(made, slopes * (made / wanted if wanted else 1.0), narrowing)

    def _add_to_record(self, example: Example, departed: float, weight: float) -> None:
        spread = example.start.spread
        said = self._confidences(example) * (self.coefficients[0] @ example.terms)
        made = _credible(example, float(self._weights(example) @ said))
        errors = np.minimum(np.abs([departed - made, departed]) / spread, tuning.LARGEST_OUTLOOK_ERROR)
        self.products = tuning.RECORD_MEMORY * self.products + weight * np.outer(said, [*said, departed])
        self.record = tuning.RECORD_MEMORY * self.record + (1, weight * spread**2, *(weight**0.5 * errors))

    def _rows(self, terms: Floats) -> list[Floats]:
        return [(terms * freedoms)[own] for freedoms, own in zip(self._freedoms, self._own, strict=True)]

    def _newest_coefficients(self) -> Floats:
        coefficients = self._freedoms.copy()
        for row, own, ridge in zip(coefficients, self._own, self.ridges, strict=True):
            row[own] *= ridge.coefficients
        return self._starts + coefficients

    def _confidences(self, example: Example) -> Floats:
        """Lower for an expert that has learned few weeks like this one."""
        leverages = map(OnlineRidge.leverage, self.ridges, self._rows(example.terms))
        return 1 / (1 + _CAUTIONS * np.fromiter(leverages, float))

    def _weights(self, example: Example) -> Floats:
        """Those that would have been best so far, by a regression on the record that starts from the first weights."""
        weeks, spreads = self.record[:2].tolist()
        experts, variance = len(self.ridges), spreads / weeks if weeks else example.start.spread**2
        doubt = tuning.TRUST_DOUBT + tuning.PREFERENCE_DOUBT * (np.eye(experts) - 1 / experts)
        doubt *= variance + 1e-9
        best = np.linalg.solve(self.products[:, :-1] + doubt, self.products[:, -1] + doubt @ _FIRST_WEIGHTS).clip(0)
        trust = np.interp(best.sum(), *tuning.TRUST)
        if example.pooled is not None:
            trust *= np.interp(example.pooled.score, tuning.TELLING_SCORES, (0, 1))
        return np.asarray(best * trust / (best.sum() + 1e-9))


def _credible(example: Example, correction: float) -> float:
    """Without what only a news story could explain."""
    start = example.start
    # While the figures are low, a sharp move in attention is likelier than one in illness.
    most = float(np.interp(start.latest / (start.usual + example.shift), *tuning.CREDIBLE_MOVE)) * start.spread
    correction /= (1 + (correction / (most + 1e-9)) ** 4) ** 0.25
    return correction / (1 + (correction / (tuning.INCREDIBLE_SPREADS * start.spread + 1e-9)) ** 8)
