from weekcast.connectors.feeds.streaming import Recent


def test_a_full_memory_forgets_a_key_only_to_make_room_for_a_new_one():
    recent = Recent(2)
    assert [recent.is_new(key) for key in "ababcba"] == [True, True, False, False, True, False, True]
