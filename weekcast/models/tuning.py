"""Every tuned number of the default model, and of the replay that gives any learner its intervals and horizons.

docs/nowcast-model.md describes the method and the cases on which the numbers were chosen. Each note here says what a
number is for, not that its exact value was measured to be best. After changing one, run benchmarks/hubs.py and
benchmarks/nowcast_accuracy.py. The numbers that the prior was trained with are in outlook/shapes.py.

- A log is the logarithm of a figure plus a small shift: 0.7 more is about twice as much.
- The anchor is the week of a series' newest figure. A step, or the gap, counts the weeks from there.
- A spread is the distance in logs from the median to a quartile.
- A term's freedom or factor multiplies it: the larger, the less a ridge's penalty holds its weight back.
"""

from typing import Any, NamedTuple

# The outlook (outlook/outlook.py)

VIEW_WEIGHTS = (0.85, 0.7, 0.7)
"""The first weights of the prior's trend, and of what earlier years and the winter season add. Below 1 is cautious."""
VIEW_FREEDOMS = (0.27, 0.27, 0.4)
"""How readily their record changes those. The winter season is the likeliest not to apply."""
LEAD_WEIGHTS = (0.6, 0.5)
"""The first weights of what other targets, and peers, have shown of the weeks since the anchor."""
RELATED_WEIGHTS = (0.0, 0.2, 0.0, 0.0)
"""The same for other targets' rise beyond the series: in a week, a month, a quarter, and the week before."""
RELATED_FREEDOM = 0.75
"""How readily the weights of both change. It is large, since a target may be anything from a twin to a stranger."""
TREND_FREEDOM = 0.2
"""The last two changes of the series and its peers, beyond what the prior makes of them."""
SEASON_FREEDOM = 0.07
"""The time of year, for a season that the prior does not know."""
HOLIDAY_FREEDOM = 0.25
"""Each week around New Year, which dips in some systems and jumps in others."""
AFTER_HOLIDAY_FREEDOM = 0.3
"""Starting from such a week, whose dip or jump the prior may take for a trend."""
LIKENESS_FREEDOM = 0.17
"""What happened in similar situations."""
OUTLOOK_LIKENESS_TERMS = 40
"""How many terms tell situations apart. More are sharper and slower."""
SITUATION_FACTORS = (1.4, 2.1, 2.1, 1.05, 1.05)
"""What makes situations differ: the height, the change over one week and two, and the time of year."""
OUTLOOK_MEMORY = 0.993
"""Each release weighs this much of the next in the weights, which halves in two years."""
OUTLOOK_HIGH_WEEK_POWER = 0.6
"""A week weighs as its height to this power, since the same relative error costs more in a high week."""
MEAN_TO_USUAL = 1.3
"""About how far a series' mean figure lies above its usual one."""
OUTLYING_ERROR = 2.0
"""An error of more spreads than this teaches no more than one of this size, in case the figure is mistyped."""
LEAST_SPREAD = 0.03
"""No week counts as more certain than this when weights are learned."""
FIRST_SPREAD_FACTOR = 0.92
"""The prior's spreads are multiplied by this at first, since its training series were made noisier than real ones."""
USUAL_OUTLOOK_ERROR = 1.2
"""Spreads are widened or narrowed until the mean error is this many of them."""
LARGEST_OUTLOOK_ERROR = 8.0
"""In that, an error counts up to this, so that one mistyped figure does not widen intervals for long."""
SPREAD_MEMORY = 0.97
"""Each release weighs this much of the next in that mean."""
SPREAD_DOUBT = 6.0
"""The first factor counts as this many weeks of errors of all series."""
OWN_SPREAD_DOUBT = 25.0
"""A series' own errors count half beside the others' after this many weeks."""

# Figures unlike any before (outlook/guards.py)

TRUST_FIGURES = 3
"""A predicted change counts in full once the series has this many changes of its own."""
SPIKE_RATIO = 4
"""A figure this many times both its neighbours is taken for mistyped."""
SURGE_RATIO = 2
"""Figures that rise beyond this many times the series' 95th percentile are not expected to fall back yet."""
WAVE_RATIO = 1.5
"""That holds for a series without waves. In a wave, figures stay above this many times the usual one."""
WAVE_WEEKS = 5
"""They do so for this many weeks in a row."""
SURGE_DAMPING = 0.5
"""Each further week keeps at least this share of the rise."""
SURGE_SPREAD = 0.25
"""The least spread then, a week ahead."""

# Earlier years (outlook/yearly.py)

HANDOVER_WEEKS = 6
"""Beyond the prior's eight steps, earlier years take over from the newest figure in this many weeks."""
STALE_WEEKS = 12
"""From this step on, an estimate without signals is said to rest on earlier years alone."""
ABANDONED_WEEKS = 104
"""A series that has been silent for longer gets no further track record."""
YEARLY_WIDTH_WEEKS = 1.2
"""Weeks about this close to the same time of year count as alike, since waves come earlier or later."""
YEARLY_ASSUMED_DEVIATION = 0.7
"""The scatter of logs between years that is assumed before any is seen. It counts as one year."""
YEARLY_WIDENING = 1.15
"""The scatter seen in a few years understates that of the next by about this."""

# The age of a figure (replay/ages.py, replay/weekdays.py and replay/known_figures.py)

LONGEST_SLIP = 0.75
"""A new week's figure that comes less than this many weeks early or late has the usual age."""
LAG_PACE = 0.25
"""The usual weekday of issue moves by this share of each such slip."""
QUIET_CASES = 5
"""A count that a release leaves out has grown older if fewer cases than this were still expected for it."""
WEEKDAY_MEMORY = 0.95
"""Each issue weighs this much of the next on the same weekday, in what the rest of a week adds."""
WEEKDAY_DOUBT = 0.2
"""The standard deviation of that, as a share of it."""

# Revisions (replay/revisions.py, replay/ladder.py and replay/known_figures.py)

REVISION_AGES = 13
"""A figure is followed through this many weekly releases, a quarter of a year, by when most have settled."""
REVISION_RELEASES = 40
"""How many releases are remembered."""
REVISION_MEMORIES = (0.96, 0.7)
"""Steps have a slow and a fast memory, since a backlog builds up and clears over a few weeks."""
REVISION_RECENT_WEIGHT = 4.0
"""What the fast memory counts for beside the slow one."""
REVISION_RUN_CORRELATION = 0.3
"""It counts in full once the first steps of successive releases are this much more correlated than by chance."""
REVISION_PEER_WEIGHT = 2.0
"""The steps of all series count as this many releases of a series' own."""
REVISION_SHIFT = 0.02
"""Added to figures before a step is taken, as a share of the usual one."""
REWRITE_STEP = 0.02
"""A release that moves nearly all of the older figures by more than this is a rewrite, and teaches nothing."""
REWRITE_LEAST_WEEKS = 4
"""It has to move at least this many."""
REVISION_LEAST_RELEASES = 3
"""With fewer releases no correction is made, since a revision may be a one-off."""
REVISION_DECAY = 0.5
"""At an age that too few figures have reached, the step is taken for this share of the one before."""
REVISION_LONGEST_PAUSE = 5
"""Releases more weeks apart than this are not compared. Monthly ones still are."""
REVISION_TRIM_RELEASES = 30
"""At each end one extreme step is pulled in, and one more for every this many releases."""
REVISION_SLOPE_PENALTY = 1.0
"""Holds back how much a step may depend on the size of the figure, which few releases show poorly."""
REVISION_SLOPE_DOUBT = 6.0
"""That dependence counts half when its square is this many times the variance of its error."""
REVISION_LARGEST_SLOPE = 0.5
"""The limit of that dependence, since it compounds from age to age."""
REVISION_DOUBT = 6
"""Widens the variance by this over the releases seen, since trimming and fitting hide part of it."""
REVISION_LATER_RELEASES = 8
"""Figures still moving at the last ages are taken to go on so for this many more releases."""
REVISION_LAST_AGES = 4
"""How many of the last ages show that."""
SETTLED_ERROR = 0.005
"""A figure whose expected revision and error add up to less than this, in logs, is final."""
REVISION_WIDENING = 1.25
"""Successive steps go together, which widens their sum by this, except for the noise of counting."""
LARGEST_ODD_STEP = 0.2
"""A rare revision counts up to this in logs in the peak's interval, since a larger one mends a mistake."""
ODD_STEP_PEER_WEIGHT = 20.0
"""The rare revisions of all series count as this many releases of a series' own, which may have had none yet."""
ODD_STEP_DEVIATION = 1.8
"""The standard deviation given to those still to come, over their mean size."""
OUTLOOK_DOUBT = 1.15
"""Against an unsettled figure, a forecast of it counts as this much less certain than its spread says."""
OUTLOOK_SHARED_ERROR = 1.0
"""The two err together, so their blend has this much more variance, times the forecast's share in it."""

# Totals (replay/totals.py)

SUM_WEEKS = 104
"""The weeks in which parts must have come to their whole."""
SUM_LEAST_WEEKS = 3
"""In fewer weeks they might do so by chance."""
SUM_LEAST_KNOWN = 0.9
"""A week counts if more than this share of the parts have a figure."""
SUM_TOLERANCE = 0.02
"""The discrepancy allowed, as a share of the whole, for cases of unknown place or age and for rounding."""
SUM_SEARCHED_WHOLES = 20
"""Of a group's series, this many of the largest are tried as wholes whatever their names. Each try is a regression."""
SUM_FIRST_REPEAT = 8
"""The search is first repeated after this many releases, when it has more weeks to go by."""
SUM_EXACT_BELOW = 200
"""A count in a sum keeps the decimals of its median below this."""

# Growth and the peak (replay/growth.py and replay/peak.py)

GROWTH_NOISE = 0.25
"""A week's own noise in spreads, as a share of the series' roughness."""
GROWTH_CARRY = 1.2
"""An error in the wave's course has grown by this two weeks later."""
PEAK_HISTORY_WEEKS = 45
"""The peak needs a figure that is at least this many weeks old."""
PEAK_ERROR_WEEKS = 3.0
"""Errors in weeks about this close go together."""
PEAK_SATURATION = 0.2
"""This share of the way beyond the highest figure of five years, in logs, is taken off a peak."""
PEAK_WIDENING = 1.0
"""The factor on the spreads of the weeks that are left."""

# Reading and pooling signals (default/features.py and default/pool.py)

IMPLAUSIBLE_ZERO = 20
"""A zero in a signal that is usually above this is taken for a gap in the data."""
CROWD_SIGNALS = 8
"""With this many signals in a feed, their median move is taken for the platform's rather than for illness."""
NEWS_SPIKE = 2.7
"""Illness does not move a signal this far in logs, fifteenfold, in two weeks. Such a change is left out."""
SPIKE_DEVIATIONS = 3.5
"""A move counts up to this many standard deviations. Beyond, it is more likely news coverage than illness."""
SIGNAL_ROOT = 0.4
"""Signals and figures are related by a line in this power of each, between a logarithm and the plain value."""
SIGNAL_SHIFT = 0.05
"""Added to a signal before a ratio is taken, as a share of its usual value."""
FIGURE_SHIFT = 0.2
"""The same for figures."""
LARGEST_SIGNAL_CHANGE = 1.3
"""In ranking and in the indices, a change counts up to this in logs, nearly fourfold."""
BULK_GAP_WEEKS = 2
"""Where figures came many at once, and so had no outlook, signals are ranked by changes over this many weeks."""
CORRELATION_SHARES = (0.2, 0.8)
"""What the correlations of changes, and of heights above the last months, count for in a signal's rank."""
CORRELATION_MEMORY = 0.99
"""Each week weighs this much of the next in a correlation, so that a signal which stops working drops out."""
LATELY_MEMORY = 0.88
"""The same in the means of the last months, which follow a signal's drift."""
CORRELATION_DOUBT_WEEKS = 20
"""A correlation that rests on this many weeks counts half, since it may be chance."""
WEAKEST_CORRELATION = 0.1
"""A line is steepened by the root of the signal's correlation, taken as at least this."""
SCORE_POWER = 2
"""Within a pool, a signal weighs as its score to this power."""

# Correcting the outlook by signals (nowcaster.py, and examples.py, experts.py and online.py in default/)

POOLS = (2, 6, 20)
"""The default numbers of best signals in the pools: a few are sharp, and many are steady."""
PENALTY = 0.2
"""The default strength of the ridges, which keeps them from fitting noise."""
HALF_LIFE = 200.0
"""The default number of figures after which a week counts half, since behaviour drifts."""
HIGH_WEEK_POWER = 0.3
"""A week weighs as its figure to this power, since the same relative error costs more in a high week."""
HEAVIEST_WEEK = 4.0
"""No week weighs more than this many average ones, so that one peak cannot decide a fit."""


class Expert(NamedTuple):
    """One regression. default/examples.py names its terms."""

    start: dict[str, Any]
    """Its coefficients before it has learned anything. With none, it starts from the outlook."""
    freedoms: dict[str, Any]
    weight: float
    """That of its correction before there is a record."""
    caution: float
    """How much less its correction counts in a week unlike those learned."""


LINE_EXPERT = Expert(
    start={},
    freedoms={"views": (0.47, 0.67, 0.2, 0.2), "newest": 0.07, "trend": 0.17, "volume": 0.27, "constant": 0.02}
    | {"season": 0.035, "holidays": 0.135, "likeness": 0.12},
    weight=0.1,
    caution=1.0,
)
"""The outlook already knows trend and season, so this one needs little freedom for them."""
MOVE_EXPERT = Expert(
    start={"newest": 1.0},
    freedoms={"indices": (0.3, 0.12), "newest": 0.1, "above_lately": 0.25, "above_usual": 0.6, "trend": 1.0}
    | {"volume": 0.4, "constant": 0.3, "season": 0.3, "holidays": 0.7, "likeness": 0.36},
    weight=0.15,
    caution=1.0,
)
"""It starts from the newest figure, and has to learn trend and season for itself."""
HEIGHT_EXPERT = Expert(
    start={"newest": 1.0, "above_lately": -1.0},
    freedoms={"indices": (0.08, 0.24), "above_lately": 0.095, "above_usual": 0.135}
    | {"volume": 0.4, "constant": 0.4, "season": 0.67, "holidays": 0.94, "likeness": 0.48},
    weight=0.05,
    caution=6.0,
)
"""It starts from the last months' figures. It errs most, but a noisy newest figure cannot mislead it."""
EXPERTS = (LINE_EXPERT, MOVE_EXPERT, HEIGHT_EXPERT)
"""All that correct the outlook. default/experts.py says what each is for."""
SIGNAL_LIKENESS_TERMS = 24
"""How many terms tell similar situations from others."""
SIGNAL_SITUATION_FACTORS = (1.4, 2.1, 1.05, 1.05)
"""What makes them differ: the height, the newest change and the time of year."""
ASSUMED_SPREAD = 0.3
"""The spread of the expected figure, where none is given."""
MISTYPED_SPREADS = 8
"""A figure more spreads than this from the expected one teaches ever less."""
INCREDIBLE_SPREADS = 10
"""A correction of this many spreads counts half, and a larger one ever less, as it is likelier news than illness."""
CREDIBLE_MOVE = ((0.5, 1.5), (1.5, 15.0))
"""As the newest figure goes between these shares of the usual one, signals may move it by up to these spreads."""
RECORD_HIGH_WEEK_POWER = 0.8
"""In the experts' record high weeks count for more than in their learning, as they do in a score."""
RECORD_MEMORY = 0.99
"""Each week weighs this much of the next in the record of the corrections."""
TRUST_DOUBT = 7.0
"""The sum of the experts' first weights counts as this many corrections of one spread each."""
PREFERENCE_DOUBT = 15.0
"""Their differences count as this many, since experts that mostly agree are hard to tell apart."""
TRUST = ((0.25, 0.6), (0.0, 1.3))
"""From the sum of the best weights so far to the sum used. A poor record is mostly chance, and a fair one is
understated by quiet weeks, when signals have little to tell."""
TELLING_SCORES = (0.1, 0.3)
"""Signals count from nothing to in full as the best ones' score goes between these. Noise seldom exceeds the first."""
NARROWING_DOUBT = 8.0
"""Signals narrow the intervals as they lessen errors. Both sides start with errors of this many spreads."""
SIGNAL_REACH_WEEKS = 7
"""Signals correct an estimate up to this gap, and beyond it only if figures usually come that late."""
WARM_WEEKS = 20
"""A note calls a source warming up until this many figures have been learned beside it."""
MOST_DRIVERS = 5
"""How many signals are named as drivers, to keep the list readable."""

# The intervals of persistence and of a learner that is in charge (maths/scale.py and replay/intervals.py)

SCALE_SHIFT = 0.15
"""Added to figures before the logarithm, as a share of their mean, so that noise near zero stays small."""
SCALE_CAP_FIGURES = 50
"""With this many figures, the highest are capped before their mean is taken."""
CREDIBLE_RANK = 3
"""The figure of this rank from the top is taken to be real, since one or two may be mistyped."""
TRACK_WEEKS = 416
"""How many weeks of estimates and outcomes are kept: eight years, which bounds time and memory."""
FIRST_ERROR = 0.4
"""The mean error in logs assumed for a gap of two weeks before any is seen. It is wide, to be safe."""
FIRST_ERROR_WEIGHT = 3
"""The weight of an assumed mean error against errors seen, so that the first few do not decide."""
FIRST_ERROR_MEMORY = 0.95
"""That weight is multiplied by this with each error seen."""
GAP_POWER = 0.7
"""Errors grow with the gap since the newest figure to this power: more slowly than in proportion."""
GAP_OFFSET_WEEKS = 2
"""Added to the gap first, since even the shortest gap leaves the figure's own noise."""
LONGEST_GAP_WEEKS = 8
"""Errors stop growing at this gap, by when the newest figure says little anyway."""
SIMILAR_ERROR_WIDTH = 0.6
"""Errors at estimates within about this distance in logs count most, since peaks and troughs differ."""
DISSIMILAR_ERROR_WEIGHT = 0.1
"""The weight that every error has besides, so that a record estimate still has some to go by."""
ERROR_MEMORIES = (0.98, 0.8)
"""The size of errors has a slow and a fast memory, to be steady and still widen after a bad week."""
LARGEST_ERROR = 3.0
"""An error counts up to this in logs, so that one mistyped figure does not widen intervals for long."""
LEAST_ERROR = 1e-3
"""The least mean error in logs, so that a constant series still has an interval."""
SHAPE_MEMORY = 0.99
"""The memory of the errors' shape. It is long, since tails take many weeks to see."""
LARGEST_SURPRISE = 6.0
"""In mean errors. The first cases after months of zeros are far more, which says nothing about noisier times."""
ASSUMED_SHAPE_WEEKS = 15
"""An assumed shape counts as this many weeks of errors, so that there are tails from the start."""
ASSUMED_TAIL_SCALE = 0.85 * 3.5
"""The assumed shape adds a Pareto tail of this scale to a bell-like core, to be a little heavier than normal."""
ASSUMED_TAIL_INDEX = 9
"""The index of that tail. A lower one is heavier."""
ASSUMED_CORE_SCALE = 0.62
"""The scale of the core."""
WIDEST_QUANTILE = 5
"""No quantile lies further than this from the estimate, in logs, so that all stay finite."""

# Putting the horizons together (replay/estimates.py)

RUNNING_SHARE = 0.6
"""The weight of the running week's signals against the one-week forecast, once the whole week is in."""
FEW_FIGURES = 20
"""With fewer outcomes than this, a note says that the intervals are wide for want of history."""
LEAST_DRIVER_EFFECT = 0.001
"""A driver is named only if it moves the estimate by more than this share."""
