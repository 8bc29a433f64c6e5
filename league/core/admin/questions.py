"""A page that says what it will do, perhaps with a form and with who would move, and does it once confirmed."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.contrib import messages
from django.contrib.admin.helpers import AdminForm
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect

from league.core.admin.long_requests import leave_to_worker
from league.core.admin.pages import page_url, render_page
from league.core.admin.preview_jobs import waits
from league.core.admin.previews import NOT_CONTENT, PreviewPanel, Shortcut, content_of, preview_or_save
from league.core.admin.site import REFUSAL, may_save, require_current
from league.core.forms.staleness import Facts, stamp
from league.core.models import Competition
from league.core.queries.previews import Change
from league.core.services.locks import SENT_TWICE, submission_for, submit_once, submitted
from league.core.services.long_requests import finishing_with_save
from ratings.errors import Refused


@dataclass(kw_only=True)
class Question:
    title: str
    button: str
    save: Callable[[], Any]
    """Calls the service. Its `Refused` becomes the form's error."""
    done: str = ""
    """The message that follows, if any."""
    competition: Competition | None = None
    text: str = ""
    form: BaseForm | None = None
    """Bound to `posted(request)`. It may have `fieldsets`, as a model admin does."""
    shown: Facts = field(default_factory=dict)
    """What else the page says that the answer rests on. If that or the form's initial values change, it asks again."""
    propose: Callable[[], Change] | None = None
    """With this, nothing is saved until its numbers have been shown."""
    shortcut: Shortcut | None = None
    """May give a preview to show in place of who would move."""
    back: str = ""
    """Where cancelling leads: by default, to the competition."""
    then: Callable[[Any], str] | None = None
    """Where to go instead of back, given what `save` returned."""
    once: bool = False
    """`save` makes something new, and sending the form twice must make only one."""
    rows: int = 0
    """How many matches or players saving rewrites. If they are many, a worker saves."""
    destructive: bool = False
    template: str = "core/admin/question.html"
    context: dict[str, Any] = field(default_factory=dict)

    @property
    def way_back(self) -> str:
        return self.back or page_url(self.competition or Competition, "change" if self.competition else "changelist")

    def way_on(self, saved: Any) -> str:
        return self.then(saved) if self.then else self.way_back


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


@waits
def ask(request: HttpRequest, question: Question) -> HttpResponse:
    form, panel = question.form, None
    # Check for a repeat before checking for an outdated page. The first press of a double click outdates the page, and
    # inviting the user to go on would do the action twice.
    earlier = submission_for(submission_key(request)) if question.once and "_save" in request.POST else None
    if earlier and not earlier.event_id:
        messages.info(request, str(SENT_TWICE))
        return redirect(question.way_back)
    shown = [form] if form else []
    require_current(request, question.shown, *shown)
    if REFUSAL in request.META:
        messages.warning(request, request.META[REFUSAL])
    saved: list[Any] = []
    if form is None or form.is_valid() or (not form.is_bound and form.fields.keys() <= NOT_CONTENT):
        try:
            panel = _answer(request, question, saved)
        except Refused as refusal:
            if form is None or not form.is_bound:
                raise
            saved.clear()
            form.add_error(None, str(refusal))
    if saved:
        messages.success(request, question.done)
        return redirect(question.way_on(saved[0]))
    return render_page(
        request,
        question.template,
        question.title,
        question=question,
        competition=question.competition,
        form=form,
        fieldsets=form and AdminForm(form, getattr(form, "fieldsets", [(None, {"fields": list(form.fields)})]), {}),  # type: ignore[arg-type]
        panel=panel,
        needs_preview=bool(question.propose) and not panel,
        back=question.way_back,
        stamp=stamp(question.shown, *shown),
        key=form_key(request),
        **question.context,
    )


def form_key(request: HttpRequest) -> str:
    return request.POST.get("_key") or secrets.token_urlsafe()


def submission_key(request: HttpRequest) -> str:
    """A key for spotting repeats. It includes the content, so a form reused with new values is no repeat."""
    return f"admin:{request.user.pk}:{request.get_full_path()}:{form_key(request)}:{content_of(request)}"


def _answer(request: HttpRequest, question: Question, saved: list[Any]) -> PreviewPanel | None:
    key = submission_key(request)

    def save() -> None:
        with finishing_with_save(request, lambda: (question.way_on(saved[0]), question.done)):
            saved.append(submit_once(key, "", question.save) if question.once else question.save())

    if may_save(request) and ("_save" in request.POST or not question.propose):
        leave_to_worker(request, question.rows)
    if question.propose is None:
        if may_save(request):
            save()
        return None
    panel = preview_or_save(request, question.propose(), save, question.shortcut)
    if panel and panel.is_stale and question.once and (event := submitted(key)):
        saved.append(event)
    return panel
