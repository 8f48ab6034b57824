from tests.events import post, signal, tick
from tests.web.visiting import after
from weekcast.engine.queries.recent_signals import RecentSignals
from weekcast.schemas.settings import Settings


def test_a_week_without_posts_from_a_region_is_missing_and_not_zero():
    days = {"IT": ["2024-01-03", "2024-01-17"], "FR": ["2024-01-03", "2024-01-10", "2024-01-17"]}
    posts = [post(region + day, time=day, region=region) for region in days for day in days[region]]
    board = after([*posts, tick("2024-01-24")]).board
    (volume,) = RecentSignals(board, "post", "IT", board.closing.closed).signals(1)
    assert volume.closed[-3:] == [1, None, 1]


def test_a_region_without_signals_is_shown_those_of_the_nearest_whole():
    events = [signal("2024-W01", 3, region=region) for region in ("FR", "IT")]
    board = after([*events, tick("2024-01-10")], Settings(groups={"Europe": ("FR", "IT")})).board
    (shown,) = RecentSignals(board, "signal/trends", "FR-ARA", board.closing.closed).signals(1)
    assert (shown.region, shown.closed[-1]) == ("FR", 3)
