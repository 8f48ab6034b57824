import pytest
from msgspec import structs

from tests.pipeline import Pipeline
from tests.simulated_posts import World, label
from weekcast.connectors.formats.known_illness import save_known
from weekcast.models.syndromes.vectors import cluster
from weekcast.schemas.codec import encode
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.syndromes import SyndromeSettings
from weekcast.schemas.syndromes import Known

UNUSUAL = ["jaundice", "joint pain", "rash"]


def syndromes(world, planted, weeks=7, **arguments):
    pipeline = Pipeline(**arguments)
    pipeline.send(world.weeks(range(weeks)) + planted)
    return [alert for alert in pipeline.alerts if alert.kind == "new_syndrome"]


@pytest.mark.parametrize("language", ["en", "es", "de"])
def test_25_authors_are_found_in_their_week_once_and_not_named(language):
    world = World(language=language, seasons=1)
    planted = [post for number in (5, 6) for post in world.reports(number, 25, UNUSUAL, (2, 3), "US-TX")]
    (alert,) = syndromes(world, planted)
    assert (alert.region, alert.week, alert.signals) == ("US-TX", label(5), UNUSUAL)
    assert alert.evidence["expected"] < 1 < 5 <= alert.evidence["observed"] <= 25
    assert b"author-" not in encode(alert)


def test_symptoms_in_separate_posts_add_up_across_partitions_and_a_restart():
    world, pipeline = World(), Pipeline(partitions=3)
    first, second = (world.reports(5, 15, [symptom], region="GB") for symptom in ("rash", "jaundice"))
    pipeline.send(world.weeks(range(5)) + first)
    pipeline.restart()
    alerts = pipeline.send([structs.replace(b, author=a.author) for a, b in zip(first, second, strict=True)])
    assert [alert.signals for alert in alerts if alert.kind == "new_syndrome"] == [["jaundice", "rash"]]


@pytest.mark.parametrize(
    "plant",
    [
        pytest.param(lambda world: world.reports(5, 4, UNUSUAL, region="GB"), id="four authors"),
        pytest.param(lambda world: world.news(5, 300, UNUSUAL), id="a news story"),
        pytest.param(lambda world: world.reports(5, 300, ["fever", "cough", "headache"]), id="a flu wave"),
        pytest.param(lambda world: [p for n in range(7) for p in world.reports(n, 25, UNUSUAL)], id="always there"),
        pytest.param(
            lambda world: [structs.replace(post, author="loud") for post in world.reports(5, 50, UNUSUAL)],
            id="one account",
        ),
    ],
)
def test_what_is_no_new_syndrome(plant):
    world = World(posts=1_000)
    assert syndromes(world, plant(world)) == []


def test_a_cluster_from_diagnoses_explains_its_symptoms_and_the_search_can_be_turned_off(tmp_path):
    save_known(path := tmp_path / "known.json", Known(clusters={"local": cluster([dict.fromkeys(UNUSUAL, 1)])}))
    for settings, expected in [({"known": path}, 0), ({"enabled": False}, 0), ({"every_post": True}, 1)]:
        world = World(posts=500)
        found = syndromes(
            world, world.reports(5, 25, UNUSUAL), settings=Settings(syndromes=SyndromeSettings(**settings))
        )
        assert len(found) == expected
