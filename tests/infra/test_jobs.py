import errno
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from league.core.admin.pages import page_url
from league.core.models import Competition, Recalculation
from league.core.queries.verification import first_difference
from league.core.services import recalculation
from league.infra import jobs
from league.infra.db import diagnosis
from ratings.errors import Refused
from tests.support.factories import play, ratings, season
from tests.support.forms import Organiser

pytestmark = pytest.mark.django_db


@pytest.fixture
def job():
    ladder = season(name="Office ladder")
    play(ladder, "A>B")
    recalculation.request_replay(ladder, None)
    return ladder.owed


def attempt(job, error):
    def work(job, progress):
        raise error

    Recalculation.objects.update(due_at=timezone.now())
    jobs.run(Recalculation, job.pk, work)
    job.refresh_from_db()
    return job.state, job.attempt


def test_three_failures_stop_the_retries_until_staff_ask_for_another(job, caplog):
    outcomes = [attempt(job, OSError("disk full")) for _ in range(4)]
    assert outcomes == [("waiting", 1), ("waiting", 2), ("failed", 3), ("failed", 3)]
    assert job.error == "OSError: disk full"
    assert caplog.text.count("failed: OSError: disk full") == 1

    jobs.retry(job)
    recalculation.run_recalculation(job.pk)
    job.refresh_from_db()
    assert (job.state, job.error) == ("done", "")
    assert ratings(job.competition) == {"A": 1016, "B": 984}
    with pytest.raises(Refused, match="Only a job that has failed"):
        jobs.retry(job)


def test_a_failed_attempt_is_not_repeated_at_once(job):
    attempt(job, OSError())
    assert not Recalculation.objects.due().exists()


def test_a_job_that_keeps_killing_its_worker_is_given_up(job):
    Recalculation.objects.update(state="running", attempt=12, interruptions=11)
    assert attempt(job, AssertionError()) == ("failed", 12)
    assert job.error == "The worker stopped without finishing."


def test_a_job_whose_worker_is_killed_again_and_again_is_done_after_growing_pauses(job):
    pauses = []
    for _ in range(3):
        Recalculation.objects.update(state="running", due_at=(lease_ended := timezone.now()))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(timezone, "now", lambda now=lease_ended: now)
            jobs.run(Recalculation, job.pk, lambda job, progress: None)
        job.refresh_from_db()
        pauses.append(job.due_at - lease_ended if job.state == "waiting" else timedelta())
    assert [pause.seconds for pause in pauses] == [0, 5, 15]
    assert (job.interruptions, job.failures) == (3, 0)
    recalculation.catch_up(job.competition)
    assert first_difference(job.competition) is None


def test_a_full_disk_does_not_use_up_the_tries_and_reaches_whoever_runs_the_job(job, monkeypatch):
    monkeypatch.setattr(diagnosis, "_full_until", [0])
    for _ in range(4):
        with pytest.raises(OSError, match="No space"):
            attempt(job, OSError(errno.ENOSPC, "No space left on device"))
    job.refresh_from_db()
    assert (job.state, job.failures, job.error) == ("waiting", 0, "The server's disk is full.")


@pytest.mark.parametrize(
    ("error", "state"),
    [
        (ConnectionRefusedError(), "waiting"),
        (SMTPDataError(451, b"Try later"), "waiting"),
        (SMTPRecipientsRefused({"ada@example.com": (450, b"Greylisted")}), "waiting"),
        (SMTPRecipientsRefused({"ada@example.com": (550, b"No such user")}), "failed"),
    ],
)
def test_a_mail_server_that_is_away_is_waited_for(job, error, state):
    assert [attempt(job, error) for _ in range(4)][-1][0] == state


def test_pages_and_verify_say_that_a_recalculation_has_failed_until_it_is_tried_again(job, client, owner, monkeypatch):
    ladder = job.competition
    Competition.objects.update(visibility="public")

    def said():
        failed = client.get(f"/api/v1/competitions/{ladder.slug}/standings").json()["recalculation_failed"]
        page = client.get(ladder.get_absolute_url()).text
        is_stale = "These numbers are out of date." in page
        return failed, is_stale, "Recalculating." in page, "failed: Broken." in first_difference(ladder)

    def fail(*args):
        raise Refused("Broken.")

    assert said() == (False, False, True, False)
    monkeypatch.setattr(recalculation, "compute", fail)
    recalculation.run_recalculation(job.pk)
    assert said() == (True, True, False, True)
    Organiser(owner).visit(page_url(job, "retry")).press()
    assert said() == (False, False, True, False)


def test_a_restart_tries_a_failed_recalculation_again(job):
    Recalculation.objects.update(state="failed", failures=3)
    recalculation.resume_recalculations()
    recalculation.run_recalculation(job.pk)
    assert first_difference(job.competition) is None


@pytest.mark.parametrize("by_restart", [True, False])
def test_a_restart_or_a_replay_ends_the_pause_of_an_interrupted_recalculation(job, by_restart):
    Recalculation.objects.update(interruptions=11, due_at=timezone.now() + timedelta(hours=1))
    recalculation.resume_recalculations() if by_restart else recalculation.request_replay(job.competition, None)
    recalculation.run_recalculation(job.pk)
    assert first_difference(job.competition) is None


def test_a_refusal_is_not_tried_again(job):
    assert attempt(job, Refused("No.")) == ("failed", 1)


def test_an_interrupted_job_goes_back_unharmed(job):
    with pytest.raises(KeyboardInterrupt):
        attempt(job, KeyboardInterrupt())
    assert Recalculation.objects.due().get().failures == 0


@pytest.mark.parametrize("email_url", ["consolemail://", ""])
def test_the_last_failure_is_mailed_to_the_competitions_staff_if_mail_is_set_up(
    job, owner, settings, mailoutbox, django_capture_on_commit_callbacks, email_url
):
    settings.EMAIL_URL = email_url
    job.competition.organisers.add(
        owner,
        User.objects.create_user("organiser", "organiser@example.com"),
        User.objects.create_user("left", "left@example.com", is_active=False),
        User.objects.create_user("no-address"),
    )
    season("other").organisers.add(User.objects.create_user("outsider", "outsider@example.com", is_staff=True))
    with django_capture_on_commit_callbacks(execute=True):
        for _ in range(3):
            attempt(job, OSError("disk full"))
    assert [mail.to for mail in mailoutbox] == ([["organiser@example.com"], ["owner@example.com"]] if email_url else [])
    assert all("Office ladder" in mail.subject and "disk full" in mail.body for mail in mailoutbox)
