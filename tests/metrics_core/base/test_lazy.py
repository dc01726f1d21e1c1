import threading
from concurrent.futures import ThreadPoolExecutor

from metrics_core.base import cached_property


def test_two_instances_are_worked_out_at_once_and_each_only_once():
    both_inside = threading.Barrier(2, timeout=5)

    class Slow:
        @cached_property
        def place(self):
            return both_inside.wait()

    pair = Slow(), Slow()
    with ThreadPoolExecutor(2) as threads:
        places = list(threads.map(lambda one: one.place, pair))
    assert sorted(places) == [0, 1]
    assert [one.place for one in pair] == places
