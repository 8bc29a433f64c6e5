import threading

from league.core.models import Recalculation
from league.infra import jobs


def test_no_heartbeat_is_left_to_hold_a_connection_once_they_have_been_waited_for(monkeypatch):
    writing, before = threading.Event(), set(threading.enumerate())

    class Slow:
        def update(self, **values):
            writing.set()
            threading.Event().wait(0.1)

    monkeypatch.setattr(jobs, "HEARTBEAT_SECONDS", 0)
    monkeypatch.setattr(jobs, "_mine", lambda job: Slow())
    with jobs._heartbeat(Recalculation(), None):
        writing.wait()
    jobs.wait_for_heartbeats()
    assert set(threading.enumerate()) <= before
