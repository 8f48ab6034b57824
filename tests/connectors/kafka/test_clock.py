import asyncio
import time

import pytest

from weekcast.connectors.kafka.clock import ClockCheck
from weekcast.connectors.kafka.store import KafkaStore
from weekcast.connectors.kafka.topics import COUNTS, ensure_topics
from weekcast.schemas.errors import WeekcastError

YEAR = 365 * 86_400
TRUE_TIME = time.time


def test_the_broker_is_asked_again_only_when_the_clock_jumps(monkeypatch):
    asked = []

    async def broker_time():
        asked.append(TRUE_TIME())
        return asked[-1]

    check = ClockCheck(broker_time)
    asyncio.run(check.verify())
    asyncio.run(check.verify())
    assert len(asked) == 1
    monkeypatch.setattr(time, "time", lambda: TRUE_TIME() - YEAR)
    with pytest.raises(WeekcastError, match=r"36[45] days apart"):
        asyncio.run(check.verify())


@pytest.mark.kafka
@pytest.mark.parametrize("ahead_from_the_start", [True, False])
def test_a_worker_whose_clock_is_ahead_stores_nothing(cluster, monkeypatch, ahead_from_the_start):
    ensure_topics(cluster.settings)

    def put_ahead():
        monkeypatch.setattr(time, "time", lambda: TRUE_TIME() + YEAR)

    async def claim(then=None):
        store = KafkaStore(cluster.settings.kafka, COUNTS, 0)
        try:
            chunks = await store.claim()
            if then:
                then()
                await store.commit({"forgotten": b"all"}, [])
            return chunks
        finally:
            await store.close()

    if ahead_from_the_start:
        put_ahead()
    with pytest.raises(WeekcastError, match="this machine's clock says"):
        asyncio.run(claim(put_ahead))
    monkeypatch.undo()
    assert asyncio.run(claim()) == {}
