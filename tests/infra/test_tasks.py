from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.utils import timezone

from league.infra import processes, tasks
from league.infra.models import Job


def test_every_kind_of_job_has_a_worker():
    assert set(tasks.all_jobs()) == {model for model in apps.get_models() if issubclass(model, Job)}


@pytest.mark.django_db
def test_the_whole_schedule_runs_and_clears_expired_sessions():
    for days in (-1, 1):
        Session.objects.create(session_key=str(days), expire_date=timezone.now() + timedelta(days=days))
    for timer in tasks.all_timers():
        timer.function()
    assert Session.objects.get().session_key == "1"


def test_timers_keep_their_own_pace_and_one_that_fails_stops_no_other(monkeypatch):
    class Clock:
        now = 0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds
            if self.now > 12:
                raise KeyboardInterrupt

    clock, healthy, broken = Clock(), [], []
    monkeypatch.setattr(processes, "time", clock)
    monkeypatch.setattr(tasks, "close_old_connections", lambda: None)
    timers = [
        tasks.Timer(lambda: broken.append(clock.now) or 1 / 0, 1, tasks.Worker.QUICK),
        tasks.Timer(lambda: healthy.append(clock.now), 4, tasks.Worker.QUICK),
    ]
    with pytest.raises(KeyboardInterrupt):
        processes.keep_time(timers)
    assert (healthy, broken) == ([0, 4, 8, 12], [0, 10])
