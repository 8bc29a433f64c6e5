"""One view link serves a run of seasons and its play-offs."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.models.competition import OlderViewLink, new_token
from league.core.queries.permissions import managed_competitions, opened_by, run_of, tokens_opening, withheld_from
from league.core.services import audit
from league.core.services.locks import between_writes, locked
from ratings.errors import Refused


def pass_view_link_on(source: Competition, other: Competition) -> None:
    """Let whoever can see `source` by a link see `other` too. The caller holds the lock of both, and saves `other`."""
    other.view_token, *older = tokens_opening(source)
    _keep_working(other, older)


def share_view_link(source: Competition, play_offs: Competition, actor: audit.Actor) -> None:
    """Share the groups' link with their play-offs, if the organiser runs both and both are equally public.

    A public competition's link is no secret, so it must not open a private one.
    """
    if source.visibility != play_offs.visibility or not _managed_by(actor).filter(pk=source.pk).exists():
        return
    with between_writes(source), locked(play_offs) as play_offs:
        source.refresh_from_db(fields=["view_token"])
        if play_offs.view_token != source.view_token:
            _keep_working(play_offs, [play_offs.view_token])
            pass_view_link_on(source, play_offs)


def require_trusted_with_link(competition: Competition, actor: audit.Actor) -> None:
    if actor and withheld_from(actor, competition):
        raise Refused(_("This link also opens a later competition that you do not run. Ask its organisers for it."))


@transaction.atomic
def replace_view_link(competition: Competition, actor: audit.Actor) -> None:
    """Give the whole run one new link, and shut out everyone who has a link to any part of it."""
    held: set[int] = set()
    # A season may be added to the run while this waits for a lock.
    while missing := _current_run(competition, actor) - held:
        rows = Competition.objects.select_for_update(no_key=True).filter(pk__in=missing).order_by("pk")
        held.update(rows.values_list("pk", flat=True))
    require_trusted_with_link(competition, actor)
    run = Competition.objects.filter(pk__in=held)
    ended = {token for each in run for token in tokens_opening(each)}
    for each in Competition.objects.filter(opened_by(ended)):
        audit.log(actor, "view_link.replaced", each)
    OlderViewLink.objects.filter(token__in=ended).delete()
    run.update(view_token=new_token(), revision=F("revision") + 1)
    # One of those links may belong to someone else's earlier season, which the new one must not open.
    for token in ended:
        Competition.objects.filter(view_token=token).update(view_token=new_token(), revision=F("revision") + 1)
    competition.refresh_from_db()


def _current_run(competition: Competition, actor: audit.Actor) -> set[int]:
    competition.refresh_from_db(fields=["view_token"])
    return run_of(competition, _managed_by(actor))


def _managed_by(actor: audit.Actor) -> QuerySet[Competition]:
    return managed_competitions(actor) if actor else Competition.objects.all()


def _keep_working(competition: Competition, tokens: list[str]) -> None:
    links = [OlderViewLink(competition=competition, token=token) for token in tokens]
    OlderViewLink.objects.bulk_create(links, ignore_conflicts=True)
