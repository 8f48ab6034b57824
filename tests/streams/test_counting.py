import asyncio
import time

import pytest

from weekcast.connectors.storage.store import PARTIALS
from weekcast.engine.counting.counter import Counter
from weekcast.engine.counting.intake import Batch
from weekcast.schemas.settings import Settings
from weekcast.streams.counting import Cadence, Counting
from weekcast.streams.roles import Slice

HIT = b'{"type": "pageview", "time": 1700000000, "project": "a", "page": "b"}'


class ListStore:
    def __init__(self, failures=0):
        self.commits, self.failures = [], failures

    async def commit(self, changes, messages):
        await asyncio.sleep(0.01)
        if self.failures:
            self.failures -= 1
            raise OSError("full")
        self.commits.append((changes, messages))


def counting(store, checkpoint_seconds=0.0):
    return Counting(Counter(Settings(), b"key", lambda: None), store, Cadence(0, 0, checkpoint_seconds))


def hit(offset):
    return Slice(Batch([HIT], [offset], [time.time()], "events"), 0, offset, offset + 1, time.time())


def test_work_that_waited_for_a_failed_checkpoint_stores_nothing():
    async def scenario():
        role = counting(store)
        errors = await asyncio.gather(role.take(hit(0)), role.take(hit(1)), return_exceptions=True)
        assert [type(error) for error in errors] == [OSError, OSError]
        with pytest.raises(OSError, match="full"):
            await role.flush()

    store = ListStore(failures=1)
    asyncio.run(scenario())
    assert store.commits == []


def test_reports_go_out_between_checkpoints():
    async def scenario():
        role = counting(store, checkpoint_seconds=3600)
        await role.take(hit(0))
        assert role.stored_position == 0
        await role.flush()
        assert role.stored_position == 1

    store = ListStore()
    asyncio.run(scenario())
    assert [(bool(changes), [m.topic for m in messages]) for changes, messages in store.commits] == [
        (False, [PARTIALS]),
        (True, [PARTIALS]),
    ]
