"""First reports on a real broker."""

import pytest

from weekcast.schemas.events import News

pytestmark = pytest.mark.kafka


def test_copies_on_several_partitions_are_one_first_report(cluster):
    text = "Two people have died and five cases are confirmed, the health ministry said on Sunday."
    title, worker = "Ghana confirms Marburg outbreak", cluster.worker()
    cluster.send([News(str(i), 1.7e9, text, title, f"https://example.org/{i}") for i in range(6)])
    worker.ready()
    worker.wait_until(lambda: sum(row["count"] for row in worker.get("/counts?source=news&signal=all") or ()) >= 6)
    worker.wait_until(lambda: worker.get("/alerts"))
    (alert,) = worker.get("/alerts")
    assert (alert["kind"], alert["region"], alert["evidence"]["deaths"]) == ("first_report", "GH", 2)
    assert alert["evidence"]["articles"][0]["title"] == title
