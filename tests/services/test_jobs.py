import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from league.models import Recalculation
from league.services import jobs, recalculation
from ratings.errors import Refused
from tests.factories import play, ratings, season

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
    Recalculation.objects.update(state="running", attempt=3, failures=2)
    assert attempt(job, AssertionError()) == ("failed", 3)
    assert job.error == "The worker stopped without finishing."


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
