"""Answering a request to the admin as a job.

The worker calls the very view that the web server would have. So it decides afresh who may do what and whether the
page was out of date, and a refusal is shown on the form.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.contrib.messages import SUCCESS
from django.contrib.messages.storage.base import BaseStorage, Message
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, QueryDict
from django.urls import resolve
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import LongRequest
from league.core.services.preview_jobs import KEPT_FOR, MOST_AT_ONCE
from league.infra import jobs
from league.infra.batches import Progress, without_collecting
from league.infra.job_alerts import deliver_on_commit
from league.infra.models import Job
from league.infra.text import hashed
from ratings.errors import Refused


class _Messages(BaseStorage):
    """There is no session or cookie to bring any earlier ones."""

    def _get(self, *args: Any, **kwargs: Any) -> tuple[list[Message], bool]:
        return [], True


class WorkerRequest(HttpRequest):
    """The request that a job stands for, as its view is given it."""

    # The web server checked the token.
    csrf_processing_done = True

    def __init__(self, job: LongRequest, progress: Progress) -> None:
        super().__init__()
        self.job, self.progress, self.user = job, progress, job.user
        self.path, _mark, query = job.address.partition("?")
        self.path_info, self.resolver_match = self.path, resolve(self.path)
        self.method = "GET" if job.form is None else "POST"
        self.GET, self.POST = QueryDict(query), QueryDict(job.form)
        self.META |= {"SCRIPT_NAME": "", "QUERY_STRING": query}
        self._messages = _Messages(self)

    def messages(self) -> list[tuple[int, str]]:
        return [(each.level, str(each.message)) for each in self._messages]


def start_long_request(user: User, address: str, form: str | None) -> LongRequest:
    """The job that is answering this request, started if there is none."""
    live, key = LongRequest.objects.filter(user=user, state__in=Job.LIVE), hashed(repr((user.pk, address, form)))
    with transaction.atomic():
        job: LongRequest
        job, is_new = live.get_or_create({"user": user, "address": address, "form": form}, key=key)
        if is_new and live.count() > MOST_AT_ONCE:
            raise Refused(_("Your other requests are still being worked on. Try again in a minute."))
        if is_new:
            deliver_on_commit(job)
    return job


def run_long_request(job_id: int) -> None:
    jobs.run(LongRequest, job_id, _answer)


@contextmanager
def finishing_with_save(request: HttpRequest, outcome: Callable[[], tuple[str, str]]) -> Iterator[None]:
    """In a job, what this block saves and the job's end are one transaction, so it cannot be saved twice.

    `outcome` gives the address and the message that follow.
    """
    if not isinstance(request, WorkerRequest):
        yield
        return
    with transaction.atomic():
        yield
        destination, message = outcome()
        _finish(request.job, destination=destination, messages=[*request.messages(), (SUCCESS, message)])


def clear_old_long_requests() -> None:
    LongRequest.objects.filter(due_at__lt=timezone.now() - KEPT_FOR).exclude(state__in=Job.LIVE).delete()


@without_collecting()
def _answer(job: LongRequest, progress: Progress) -> None:
    if job.created_at < timezone.now() - KEPT_FOR:
        raise Refused(_("It waited too long for a worker, and may no longer be what you want."))
    request = WorkerRequest(job, progress)
    view, args, kwargs = resolve(request.path)
    try:
        response = view(request, *args, **kwargs)
    except (Http404, PermissionDenied):
        raise Refused(_("That no longer exists, or you may no longer open it.")) from None
    if LongRequest.objects.filter(pk=job.pk, state=Job.State.RUNNING).exists():
        if response.has_header("Location"):
            _finish(job, destination=response["Location"], messages=request.messages())
        else:
            _finish(job, page=response.render().text)


@transaction.atomic
def _finish(job: LongRequest, **answer: str | Sequence[tuple[int, str]]) -> None:
    jobs.finish(job)
    LongRequest.objects.filter(pk=job.pk).update(**answer)
