from weekcast.streams.pacing import PROMPT_REVISIONS, REVISE_SECONDS, Pacing


def revisions(seconds, backlog, cpu_seconds):
    """When revisions start, under traffic that never pauses."""
    pacing, found = Pacing(0), []
    for now in (step / 2 for step in range(2 * seconds)):
        pacing.note_news(now)
        if pacing.wants_revision(now, backlog):
            found.append(now)
            pacing.note_update(now, cpu_seconds, revised=True)
    return found


def test_constant_traffic_does_not_put_revisions_off_for_ever():
    assert revisions(130, backlog=False, cpu_seconds=1) == [REVISE_SECONDS, 2 * REVISE_SECONDS + 0.5]
    assert revisions(700, backlog=True, cpu_seconds=1) == [600]


def test_a_slow_model_is_run_less_often():
    assert revisions(300, backlog=False, cpu_seconds=50) == [60, 260]


def test_nothing_is_revised_without_news():
    pacing = Pacing(0)
    pacing.note_update(1, 0.1, revised=True)
    assert not pacing.wants_revision(1000, backlog=False)


def test_a_trickle_of_posts_is_soon_worked_in_once_a_minute_and_a_figure_at_once():
    pacing, found = Pacing(0), []
    for now in range(600):
        if now % 2 == 0:
            pacing.note_news(now, is_traffic=now != 500)
        if pacing.wants_revision(now, backlog=False):
            found.append(now)
            pacing.note_update(now, 0.01, revised=True)
    assert found[:3] == [1, 3, 5]
    assert len(found) <= PROMPT_REVISIONS + 600 / REVISE_SECONDS + 2
    assert 501 in found
