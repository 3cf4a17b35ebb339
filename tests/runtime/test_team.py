import threading
import time

import pytest

from whytree._engine import Team


@pytest.mark.parametrize("size", [1, 2, 7])
def test_every_item_of_every_step_is_done_once(size):
    with Team(size) as team:
        for n_items in [*range(12)] * 20:
            done = []
            team.each(done.append, n_items)
            assert sorted(done) == list(range(n_items))


def test_helpers_wake_from_sleep_and_end_with_the_team():
    before, meeting = threading.active_count(), threading.Barrier(3, timeout=30)
    with Team(3) as team:
        assert threading.active_count() == before
        for _ in range(3):
            team.each(lambda _: meeting.wait(), 3)
            time.sleep(0.05)
    assert threading.active_count() == before


@pytest.mark.parametrize("is_in_caller", [True, False])
@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_an_error_on_any_thread_reaches_the_caller(error, is_in_caller):
    before, caller = threading.active_count(), threading.current_thread()
    meeting = threading.Barrier(2, timeout=30)

    def work(item):
        if item < 2:
            meeting.wait()
            if (threading.current_thread() is caller) == is_in_caller:
                raise error

    with pytest.raises(error), Team(2) as team:
        team.each(work, 50)
    assert threading.active_count() == before
