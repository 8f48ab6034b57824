import numpy as np
import pytest
from msgspec import structs

from tests.events import official, signal, tick, view
from tests.pipeline import Pipeline
from tests.simulated_posts import FIRST_WEEK, World, label
from weekcast.engine.alerting.rises import Rise, runs
from weekcast.engine.geography import Geography
from weekcast.schemas.events import Delete, News
from weekcast.schemas.settings import Settings, Target
from weekcast.schemas.settings.alerts import AlertSettings
from weekcast.schemas.weeks import Calendar

ISO = Calendar.ISO


def start(number):
    return ISO.start(FIRST_WEEK + number)


def summary(alerts):
    return [(alert.kind, alert.region, alert.week, alert.signals) for alert in alerts]


def after_quiet_weeks(world, weeks=8, **arguments):
    pipeline = Pipeline(**arguments)
    assert pipeline.send(world.weeks(range(weeks))) == []
    return pipeline


def pageviews(weeks, factor=lambda number, page: 1, pages=40):
    random = np.random.default_rng(0)
    return [
        view(start(number), round(1_000 * factor(number, page) * random.lognormal(0, 0.08)), "week", f"Page {page}")
        for number in range(weeks)
        for page in range(pages)
    ] + [tick(start(weeks + 1) - 1)]


def test_a_quiet_year_raises_at_most_one_alert_while_the_volume_triples():
    pipeline = Pipeline()
    pipeline.send(World(posts=700, seasons=0.5, growth=3).weeks(range(52)))
    assert len(pipeline.alerts) <= 1


def test_a_few_backdated_posts_and_a_slow_start_raise_nothing():
    world = World()
    strays = [post for n in (-400, -90, -88, -40, -39, -37, -9, -4, -3, -2) for post in world.say(n, ["Hello"] * 2)]
    assert Pipeline().send(strays + World(posts=60, seed=1).week(-1) + World(posts=8_000, seed=2).weeks(range(6))) == []


def test_a_local_rise_of_several_weeks_is_one_alert_for_the_smallest_region_also_in_a_replay():
    world = World()
    weeks = [world.week(n) + world.reports(n, 50 * (8 <= n < 12), ["fever"], region="US-TX") for n in range(14)]
    live, replay = Pipeline(partitions=3), Pipeline()
    for events in weeks:
        live.send(events)
        live.restart()
    replay.send([event for events in weeks for event in events])
    assert summary(live.alerts) == [("outbreak", "US-TX", label(8), ["fever:ill"])]
    assert live.alerts == replay.alerts
    assert f"{live.alerts[0].evidence['observed']} authors in Texas (US-TX) reported fever" in live.alerts[0].message


def test_a_rise_everywhere_is_one_alert_and_an_unrelated_one_is_another():
    world = World()
    rises = world.reports(8, 150, ["fever", "cough"], (1, 2)) + world.reports(8, 40, ["jaundice"], region="GB")
    assert summary(after_quiet_weeks(world).send(world.week(8) + rises)) == [
        ("outbreak", "GB", label(8), ["jaundice:ill"]),
        ("outbreak", "all", label(8), ["cough:ill", "fever:ill"]),
    ]


@pytest.mark.parametrize(("elsewhere", "region"), [(18, "US-CA"), (31, "US")])
def test_a_part_is_not_named_alone_if_the_rest_has_risen_too(elsewhere, region):
    part = Rise("US-CA", "fever:ill", 50, 14, 6.0, alarm=True)
    whole = Rise("US", "fever:ill", 50 + elsewhere, 28, 6.0, alarm=True)
    (run,) = runs({0: [part, whole]}, Geography({}), lambda *_: False, least=5)
    assert run.lead.region == region


@pytest.mark.parametrize(("later", "alerts"), [(60, 1), (400, 2)])
def test_a_related_symptom_joins_an_episode_unless_it_dwarfs_it(later, alerts):
    world = World()
    rises = [post for number in (8, 9) for post in world.reports(number, 60, ["cough"])]
    rises += world.reports(9, later, ["fever"])
    assert len(after_quiet_weeks(world).send(world.weeks((8, 9)) + rises)) == alerts


def test_the_running_week_alerts_once_under_the_id_of_the_closed_week():
    world = World(regions=("GB",), seed=1)
    history, week = world.weeks(range(8)), world.week(8) + world.reports(8, 150, ["fever"])
    live, replay = Pipeline(), Pipeline()
    early = live.send(history + [event for event in week if event.time < start(8.5)])
    assert live.board.closing.closed == FIRST_WEEK + 7
    assert live.send(week + world.week(9)) == []
    assert [alert.id for alert in early] == [alert.id for alert in replay.send(history + week + world.week(9))]
    assert [alert.id for alert in early] == ["outbreak/GB/fever:ill/2022-W09"]


@pytest.mark.parametrize("same", [{"author": "loud"}, {"text": "I have had a fever since last night and I feel awful"}])
def test_one_loud_account_or_a_copied_text_raises_nothing(same):
    world = World()
    noise = [structs.replace(post, **same) for post in world.reports(8, 3_000, ["fever"], region="GB")]
    assert after_quiet_weeks(world, partitions=2).send(noise + world.weeks(range(8, 12))) == []


def test_deleted_posts_withdraw_an_alert_but_a_few_do_not():
    world = World()
    pipeline, planted = after_quiet_weeks(world), world.reports(8, 40, ["rash"], region="GB")
    (alert,) = pipeline.send(planted + world.weeks((8, 9)))
    assert pipeline.send([Delete(post.id) for post in planted[:30]]) == []
    (withdrawal,) = pipeline.send([Delete(post.id) for post in planted])
    assert withdrawal.supersedes == alert.id
    assert pipeline.board.alerts.standing() == []


def test_a_corrected_figure_supersedes_its_alert_and_no_id_is_used_twice():
    pipeline = Pipeline()
    pipeline.send([official(label(n), 20 + n * 7 % 5, start(n + 2)) for n in range(30)])
    for value in (200, 190, 22, 23, 200):
        pipeline.send([official(label(30), value, start(32))])
        pipeline.restart()
    first = "outbreak/IT/ili/2022-W31"
    assert [(alert.id, alert.supersedes) for alert in pipeline.alerts] == [
        (first, None),
        (f"{first}/withdrawn", first),
        (f"{first}/2", None),
    ]


@pytest.mark.parametrize(
    "target", [Target("ili", definition_changes=(label(20),)), Target("ili", exclude=((label(20), label(29)),))]
)
def test_a_new_case_definition_or_an_excluded_period_is_no_outbreak(target):
    figures = [official(label(n), (20 + n * 7 % 5) * (1 if n < 20 else 4), start(n + 2)) for n in range(30)]
    plain, told = Pipeline(), Pipeline(Settings(targets=(target,)))
    plain.send(figures)
    told.send(figures)
    assert (len(plain.alerts), told.alerts) == (1, [])


def test_pages_that_rise_together_are_one_alert():
    events = pageviews(24, lambda number, page: 4 if page < number - 8 and number in range(16, 20) else 1)
    (alert,) = Pipeline().send(events)
    assert (alert.week, len(alert.signals), len(alert.evidence["series"])) == (label(16), 5, 8)
    assert "3 more" in alert.message


def test_the_end_of_a_dip_is_no_outbreak():
    assert Pipeline().send(pageviews(36, lambda number, page: 0.3 if 22 <= number < 30 else 1, pages=5)) == []


def test_a_wave_that_comes_every_year_stops_alerting_until_it_comes_out_of_season():
    def factor(number, page):
        return 1 + 5 * np.exp(-(((number % 52 - 25) / 3) ** 2)) + 5 * (number == 4 * 52)

    weeks = [alert.week for alert in Pipeline().send(pageviews(4 * 52 + 2, factor, pages=3))]
    assert [week for week in weeks if week > label(2 * 52)] == [label(4 * 52)]


def test_news_and_signals_are_watched_unless_the_settings_say_otherwise():
    texts = {
        n: ["A new bridge has opened."] * 40 + ["Doctors report measles."] * (30 if n == 9 else 2) for n in range(11)
    }
    events = [News(f"{n}-{i}", start(n + i / 80), text, region="GB") for n in texts for i, text in enumerate(texts[n])]
    events += [signal(label(n), 1.5 if n == 9 else 0.3 + n % 3 / 100) for n in range(11)]
    assert [alert.signals for alert in Pipeline().send(events)] == [["news/measles"], ["trends/flu"]]
    assert Pipeline(Settings(alerts=AlertSettings(sources=("signal",), ignore=("flu",)))).send(events) == []


@pytest.mark.parametrize("method", ["ears-c1", "ears-c2", "ears-c3", "farrington"])
def test_each_published_method_runs_in_the_stream(method):
    events = [signal(label(n), 90 if n in (170, 171) else 20 + n * 7 % 5) for n in range(175)]
    (alert,) = Pipeline(Settings(alerts=AlertSettings(method))).send(events)
    assert (alert.week, alert.evidence["method"]) == (label(170 + (method == "ears-c3")), method)
