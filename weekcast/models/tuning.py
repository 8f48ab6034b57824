"""Every tuned number of the default model, and of the replay that gives any learner its intervals and horizons.

docs/nowcast-model.md describes the method and the cases on which the numbers were chosen. Each note here says what a
number is for, not that its exact value was measured to be best. After changing one, run benchmarks/nowcast_accuracy.py.

- A log is a figure on `LogScale`, or the logarithm of a signal: 0.7 more is about twice as much.
- The gap is the number of weeks from the newest official figure to the week that is estimated.
- A signal's change is its move over the gap, and its height is how far it stands above its usual value.
"""

# The scale of figures (maths/scale.py)

SCALE_SHIFT = 0.15
"""Added to figures before the logarithm, as a share of their mean, so that noise near zero stays small."""
SCALE_CAP_FIGURES = 50
"""With this many figures, the highest are capped before their mean is taken."""
CREDIBLE_RANK = 3
"""The figure of this rank from the top is taken to be real, since one or two may be mistyped."""
SCALE_WEEKS = 400
"""The scale follows this many of the newest figures, so that it can drift with the series."""
HOLIDAY_DAYS = (-11.25, -4.25, 3.0, 10.0)
"""The middle of each week around New Year, in days from 1 January: consultations dip or jump then."""

# Every ridge regression (maths/regression.py)

NEIGHBOURS = 32
"""How many of the most similar past weeks correct a ridge. More make each estimate slower."""
NEIGHBOUR_VARIANCE = 0.2
"""The prior variance of that correction, as a share of the noise's. A small one keeps it cautious."""
HIGH_WEEK_POWER = 0.8
"""A week weighs as its figure to this power, since the same relative error costs more in a high week."""
HEAVIEST_WEEK = 4.0
"""No week weighs more than this many average ones, so that one peak cannot decide a fit."""
LEARNING_WEEKS = 30
"""After this many figures a ridge is trusted with 63% of the change that it predicts, and with less before."""

# Features of signals and figures (default/features.py)

BASELINE_WEEKS = 26
"""The usual value of a signal or figure is its average over this many weeks: half a year."""
BASELINE_MEMORY = 0.87
"""In that average, each week weighs this much of the next, so that it follows slow drift."""
BASELINE_ROOT = 4
"""Figures are averaged as roots of this degree, so that a past peak lifts their baseline little."""
HEIGHT_DOUBT = 0.5
"""Added to the weight of the weeks behind a signal's height, so that a height from few weeks shrinks to zero."""
LARGEST_SIGNAL_CHANGE = 1.3
"""A signal's change is cut to this, in logs, so that one wild week cannot dominate."""
LARGEST_SIGNAL_HEIGHT = 2.0
"""The same for its height, which builds up over more weeks and so may be larger."""
NEWS_SPIKE = 2.7
"""Illness does not move a signal this far in logs, fifteenfold, in two weeks. Such a change is left out."""
IMPLAUSIBLE_ZERO = 20
"""A zero beside a value above this is taken for a gap in the data."""
SIGNAL_SHIFT_DIVISOR = 10
"""Before a ratio is taken, a signal gains its value over this, and at most 1, which keeps zeros finite."""
HEIGHT_SHIFT = 0.1
"""The same for the ridges on heights, as a share of the signal's usual value."""
CROWD_SIGNALS = 8
"""With this many signals in a feed, their median move is taken for the platform's rather than for illness."""
VOLUME_SAMPLE = 21
"""A feed's past volume is the median of this many of its signals, which is quicker than using all."""

# Pooling signals into indices (default/pool.py)

VIEW_SHARES = (0.3, 0.7)
"""What a signal's change, and its height, count for in its rank among signals."""
CORRELATION_MEMORY = 0.995
"""Each week weighs this much of the next in a correlation, so that a signal which stops working drops out."""
CORRELATION_DOUBT_WEEKS = 20
"""A correlation that rests on this many weeks counts half, since it may be chance."""
CORRELATION_LEAST_WEEKS = 3
"""A signal seen in fewer weeks is not ranked at all."""
SPIKE_DEVIATIONS = 3.5
"""A move counts up to this many standard deviations. Beyond, it is more likely news coverage than illness."""
LEAST_SIGNAL_VARIANCE = 1e-4
"""Added to a signal's variance, so that one which has hardly moved is not blown up."""

# The estimate from changes (nowcaster.py)

POOLS = (3, 10, 30)
"""The default numbers of best signals in the indices: a few are sharp, and many are steady."""
PENALTY = 0.2
"""The default strength of the ridges, which keeps them from fitting noise."""
HALF_LIFE = 200.0
"""The default number of figures after which a week counts half, since behaviour drifts."""
TRAINING_WEEKS = 400
"""How many weeks are remembered, which bounds time and memory."""
LEAST_TRAINING_WEEKS = 8
"""With fewer figures no ridge is fitted, and the newest figure is the estimate."""
CHANGES_USUAL_LEVERAGE = 0.4
"""A week with more leverage is unlike those learned, so its predicted change is shrunk."""
MISTYPED = 1.5
"""A figure this far in logs above the `CREDIBLE_RANK` highest, about five times, is not learned from."""
RIDGE_PREFERENCE = 4
"""The two ridges weigh as their squared errors to the power of minus this, so the better soon leads."""
RECORD_CAUTION = 3
"""How fast a predicted fall is distrusted as rising figures pass all earlier ones."""
LARGEST_CHANGE = 2.0
"""No change since the newest figure is learned or predicted beyond this in logs, about sevenfold."""

# Its terms (default/terms.py). Each is multiplied by a factor: the larger, the less the ridge's penalty holds it back

LONGEST_TREND_WEEKS = 4
"""A trend is carried across a gap of at most this many weeks, since waves turn."""
DRIFT_FACTOR = 0.3
"""A constant change for each week of the gap, which stands in for an intercept."""
SEASON_FACTOR = 0.5
"""The time of year, for the rise or fall that is usual then."""
HOLIDAY_FACTOR = 0.7
"""The weeks around New Year, which are few and so need more freedom."""
EARLIER_TREND_FACTOR = 0.5
"""The step before the newest, which says less than the newest step, whose factor is 1."""
NEAR_LATEST_FACTOR = 0.3
"""In the ridge from the newest figure: that figure, since high ones tend to fall back."""
NEAR_HEIGHT_FACTOR = 0.25
"""In the same ridge: how far that figure is above the baseline, for the same reason."""
NEAR_SIGNAL_FACTORS = (0.4, 0.3, 0.12)
"""In the same ridge: the volume, the signals' changes and their heights. Changes match what it predicts."""
FAR_BASELINE_FACTOR = 0.2
"""In the ridge from the baseline: the baseline itself."""
FAR_HEIGHT_FACTOR = 0.07
"""In the same ridge: the newest figure, held back since this ridge is for when that is noisy."""
FAR_SIGNAL_FACTORS = (0.3, 0.06, 0.1)
"""In the same ridge: the volume, the signals' changes and their heights. Heights match what it predicts."""
ANCHORED_LATEST_FACTOR = 0.5
"""In the first ridge on heights: the newest figure, which shares the work with the signals."""
SIMILAR_FIGURE_FACTOR = 2
"""In finding similar weeks, for nowcasts and the weeks ahead: how much a difference in the figure counts."""
SIMILAR_TREND_FACTOR = 3
"""The same for the trend, which tells a wave's rise from its fall."""
SIMILAR_SEASON_FACTOR = 1.5
"""The same for the time of year."""

# The estimates from heights (default/heights.py)

HEIGHTS_SIGNALS = 20
"""How many of the best signals these ridges take. They are fitted afresh each week, so more are slower."""
HEIGHTS_PENALTY_FACTOR = 1.5
"""Their penalty against `PENALTY`: with a term for each signal, they fit noise more easily."""
HEIGHTS_USUAL_LEVERAGE = 2.0
"""As `CHANGES_USUAL_LEVERAGE`, but higher, so that these ridges count more in a week unlike any before."""
UNANCHORED_MEMORY = 0.3
"""The second ridge's half-life as a share of `HALF_LIFE`: no newest figure corrects it when signals drift."""
HEIGHTS_LEAST_SPREAD = 0.05
"""Added to a signal's spread in logs, so that one which has hardly moved is not blown up."""

# Blending the estimates (default/blend.py and default/online.py)

BLEND_WEEKS = 200
"""How many weeks of errors a blend keeps. Older ones would weigh almost nothing."""
BLEND_MEMORY = 0.98
"""Each week's errors weigh this much of the next's, so that the blend follows what works lately."""
BLEND_PREFERENCE = 3
"""An estimate's odds follow its squared error to the power of minus this, so the better one leads."""
BLEND_DOUBT_WEEKS = 10
"""Both estimates start with this many weeks of equal errors, so that early luck decides little."""
ANCHORED_ODDS = 2 / 3
"""The starting odds of the first ridge on heights, which helps in large waves: 40% of the weight."""
ANCHORED_REACH = 1.0
"""It counts as at most this far from the estimate from changes, in logs, in case it has gone astray."""
UNANCHORED_ODDS = 0.3
"""The starting odds of the second, which errs more but in other weeks: 23% of the weight."""
UNANCHORED_REACH = 0.3
"""It counts as at most this far from the rest, in logs: 35% above or 26% below."""
USUAL_GAP_SHARE = 0.25
"""When a figure comes sooner than ever before, the estimate from the usual, older figure keeps this share."""
GAP_WEEKS = 52
"""The usual gap to the newest figure is the shortest in this many weeks, so that a new schedule is learned."""
WAITING_WEEKS = 60
"""A week's features are kept this long for its figure to come, which bounds memory."""
OVERDUE_WEEKS = (2, 10)
"""Between these numbers of weeks overdue, as in summer, earlier years take over from the stale figure."""
EARLIER_YEAR_WEEKS = 39
"""A figure belongs to an earlier year if it is more than this many weeks old."""
EARLIER_YEAR_DAYS = 10
"""Figures within this many days of the nearest time of year are used: about three for each year."""
EARLIER_YEAR_FIGURES = 18
"""The median is of the newest this many of those, since old years say less."""
WARM_WEEKS = 20
"""A note calls a source warming up until this many figures have been learned beside it."""
MOST_DRIVERS = 5
"""How many signals are named as drivers, to keep the list readable."""

# Revisions (replay/revisions.py)

REVISION_AGES = 13
"""A figure is followed through this many weekly releases, a quarter of a year, by when most have settled."""
REVISION_RELEASES = 52
"""How many releases are remembered: a year's."""
REVISION_MEMORY = 0.96
"""Each release weighs this much of the next, since an agency's habits change."""
REVISION_LEAST_RELEASES = 3
"""With fewer releases no correction is made, since a revision may be a one-off."""
REVISION_LONGEST_PAUSE = 2
"""Releases more weeks apart than this are not compared, since they span several steps."""
REVISION_TRIM_RELEASES = 30
"""At each end one extreme step is pulled in, and one more for every this many releases."""
REVISION_SLOPE_PENALTY = 1.0
"""Holds back how much a step may depend on the size of the figure, which few releases show poorly."""
REVISION_LARGEST_SLOPE = 0.5
"""The limit of that dependence, since it compounds from age to age."""
REVISION_DOUBT = 8
"""Widens the variance by this over the releases seen, since trimming and fitting hide part of it."""
REVISION_LATER_RELEASES = 8
"""Figures still moving at the last ages are taken to go on so for this many more releases."""
REVISION_LAST_AGES = 4
"""How many of the last ages show that."""
SETTLED_ERROR = 0.005
"""A figure whose expected revision and error add up to less than this, in logs, is final."""

# Intervals (replay/intervals.py)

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

# The weeks ahead (replay/outlook.py). Factors work as those of the nowcast's terms do

OUTLOOK_LEAST_WEEKS = 20
"""With fewer outcomes to learn from, the nowcast is carried ahead unchanged."""
OUTLOOK_PENALTY = 0.5
"""The strength of its ridge: above `PENALTY`, since the future is noisier."""
OUTLOOK_HALF_LIFE = 200.0
"""The number of weeks after which one counts half, since seasons drift."""
OUTLOOK_LARGEST_RISE = 1.5
"""The nowcast's rise over its newest figure, per two weeks, is cut to this in logs, against outliers."""
OUTLOOK_LARGEST_STEP = 1
"""The same for its step from the nowcast before."""
OUTLOOK_LARGEST_LEARNED = 3
"""The same for a change that is learned from."""
OUTLOOK_LARGEST_CHANGE = 2
"""The same for a change that is predicted."""
OUTLOOK_NOWCAST_FACTOR = 0.3
"""The nowcast itself, since high ones tend to fall back."""
OUTLOOK_DRIFT_FACTOR = 0.3
"""A constant, which stands in for an intercept."""
OUTLOOK_SEASON_FACTOR = 0.5
"""The time of year, for the rise or fall that is usual then."""
OUTLOOK_HOLIDAY_FACTOR = 0.7
"""The weeks around New Year, which are few and so need more freedom."""
OUTLOOK_ERROR_GROWTH = 0.75
"""Until errors are seen, they are assumed to grow with the weeks since the newest figure to this power."""
OUTLOOK_LONGEST_GAP_WEEKS = 4
"""In that, the nowcast's own gap counts up to this, so that intervals always widen ahead."""
OUTLOOK_OPTIMISM = 1.05
"""Residuals are smaller than errors on new weeks: by this factor, and by more when there are few."""

# Putting the horizons together (replay/run.py)

HINDSIGHT = 0.6
"""The model's error for an earlier week, once the figures around it have filled up, against its first error."""
DEPENDENCE = 1.2
"""Revisions and the model's error go together somewhat, which widens their joint error by this."""
RUNNING_SHARE = 0.6
"""The weight of the running week's signals against the one-week forecast, once the whole week is in."""
CARRY_OVER = 0.9
"""The share of a correction to one week's estimate that carries on to the next week's."""
FEW_FIGURES = 20
"""With fewer outcomes than this, a note says that the intervals are wide for want of history."""
LEAST_DRIVER_EFFECT = 0.001
"""A driver is named only if it moves the estimate by more than this share."""
