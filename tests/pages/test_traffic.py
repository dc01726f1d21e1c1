import pytest

from cutoff_app import traffic
from tests.desks import LOANS


class Clock:
    """Time passes only while something waits."""

    now = 0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(traffic, "time", fake := Clock())
    return fake


def waits(clock, visitor):
    before = clock.now
    with traffic.running(visitor):
        traffic.expect_long_work()
        for _ in range(5):
            traffic.give_way()
    return pytest.approx(clock.now - before, abs=0.02)


def test_long_work_waits_only_for_another_visitors_quick_run(clock):
    with traffic.running("other"):
        pass
    assert waits(clock, "me") == 0
    with traffic.running("me"):
        assert waits(clock, "me") == 0
    with traffic.running("other"):
        assert waits(clock, "me") == traffic.QUICK_SECONDS
    with traffic.running("other"):
        traffic.expect_long_work()
        assert waits(clock, "me") == 0


def test_long_work_gets_through_however_busy_the_server_is(clock, monkeypatch):
    monkeypatch.setattr(traffic, "QUICK_SECONDS", 60)
    with traffic.running("other"):
        assert waits(clock, "me") == traffic.PATIENCE_SECONDS


@pytest.mark.parametrize(
    ("act", "seconds"),
    [
        (lambda visitor: visitor.download("Save the decision"), traffic.QUICK_SECONDS),
        (lambda visitor: visitor.upload(LOANS), traffic.QUICK_SECONDS),
        (lambda visitor: visitor.set("Owner", "Risk"), 0),
    ],
    ids=["download", "upload", "edit"],
)
def test_downloads_and_uploads_give_way_and_edits_do_not(visit, clock, act, seconds):
    visitor = visit().go("hand_over")
    with traffic.running("other"):
        act(visitor)
    assert clock.now == pytest.approx(seconds, abs=0.02)
