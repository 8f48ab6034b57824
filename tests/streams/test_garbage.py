import gc
import weakref

from weekcast.streams import garbage


class Cycle:
    def __init__(self):
        self.me = self


def test_survivors_are_skipped_until_the_complete_collection(monkeypatch):
    with garbage.short_collections():
        survivor = Cycle()
        gc.collect()
        old, young = weakref.ref(survivor), weakref.ref(Cycle())
        del survivor
        gc.collect()
        assert (old() is None, young() is None) == (False, True)
        monkeypatch.setattr(garbage, "_COMPLETE_EVERY_SECONDS", 0)
        gc.collect()
        assert old() is None
    assert gc.get_freeze_count() == 0
