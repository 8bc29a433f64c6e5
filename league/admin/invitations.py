"""Inviting people, and handing out links that are shown only once."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Exists
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.formats import date_format
from django.utils.timezone import localdate
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from league.admin.base import CompetitionFilter, LeagueAdmin
from league.admin.pages import actor, found, link_to, page, page_url, render_page
from league.admin.questions import Question, ask, posted
from league.admin_site import PEOPLE, SHARING, Link, ToDo
from league.forms.admissions import LettingInForm
from league.forms.invitations import InvitationForm
from league.models import Competition, Invitation, Job, Player
from league.queries.access import managed_competitions
from league.queries.admissions import in_doubt, kept_out
from league.queries.invitations import may_hand_over
from league.queries.organising import current_competition, running_competitions
from league.services.accounts import hand_out_reset_link
from league.services.admitting import let_in
from league.services.invitations import LIFETIME, MOST_AT_ONCE, invite, invite_players, revoke_invitation


@admin.register(Invitation)
class InvitationAdmin(LeagueAdmin):
    group = PEOPLE
    summary = gettext_lazy("Give people an account, to play, follow or organise.")
    can_add = True
    log_actions = {
        "invitation.accepted": gettext_lazy("Invitation accepted"),
        "invitation.made": gettext_lazy("Invitation made"),
        "invitation.revoked": gettext_lazy("Invitation revoked"),
        "user.email_changed": gettext_lazy("Email address changed"),
        "user.reset_link_made": gettext_lazy("Link to reset a password made"),
        "user.signed_up": gettext_lazy("Signed up"),
    }

    list_display = ["__str__", "state", "revoke", "competition", "invited_by"]
    list_display_links = None
    list_filter = [("competition", CompetitionFilter)]
    list_select_related = ["competition", "player", "invited_by", "accepted_by", "mail"]
    ordering = ["-pk"]

    @admin.display(description=gettext_lazy("status"))
    def state(self, invitation: Invitation) -> str:
        if invitation.accepted_at:
            return _("Accepted by %(name)s") % {"name": invitation.accepted_by or "–"}
        if not invitation.is_usable:
            return _("Revoked") if invitation.revoked_at else _("Expired")
        if hasattr(invitation, "mail") and invitation.mail.state == Job.State.FAILED:
            return _("The email could not be sent")
        facts = {"address": invitation.email, "day": date_format(localdate(invitation.expires_at))}
        return (_("Sent to %(address)s. Works until %(day)s") if invitation.email else _("Works until %(day)s")) % facts

    @admin.display(description=gettext_lazy("action"))
    def revoke(self, invitation: Invitation) -> str:
        return link_to(invitation, "revoke", _("Revoke")) if invitation.is_usable else ""

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        yield Link(_("Invite someone"), page_url(Invitation, "add", competition=competition.pk), self.summary, SHARING)
        summary = _("A link each, so that they can sign in and report their own results.")
        yield Link(_("Invite the players"), page_url(competition, "invite_players"), summary, SHARING)
        if not competition.is_public and in_doubt().exists() and kept_out(competition).exists():
            summary = _("Some of its players have an account that cannot see it yet.")
            yield Link(_("Let players in"), page_url(competition, "let_in"), summary, SHARING)

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        running = managed_competitions(request.user).filter(status=Competition.Status.OPEN)
        for each in running.filter(Exists(in_doubt()), visibility=Competition.Visibility.PRIVATE):
            if count := kept_out(each).count():
                text = ngettext(
                    "%(count)s player in %(name)s has an account that cannot see it yet.",
                    "%(count)s players in %(name)s have accounts that cannot see it yet.",
                    count,
                )
                yield ToDo(text % {"count": count, "name": each}, Link(_("Let them in"), page_url(each, "let_in")))

    def player_links(self, request: HttpRequest, player: Player) -> Iterable[Link]:
        if not (player.is_team or player.user_id) and may_hand_over(actor(request), player):
            url = page_url(Invitation, "add", player=player.name)
            yield Link(_("Invite them"), url, _("With an account, they can report and confirm their own results."))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        found(request, Invitation, object_id)
        return redirect(page_url(Invitation, "changelist"))

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        user = actor(request)
        wanted = request.GET.get("competition")
        shown = found(request, Competition, wanted) if wanted else current_competition(user)
        chosen = (
            shown if wanted or 1 in (running_competitions(user).count(), managed_competitions(user).count()) else None
        )
        form = InvitationForm(user, posted(request), {"competition": chosen, "player": request.GET.get("player")})
        question = Question(
            title=_("Invite someone"),
            text=_("An invitation works once, for %(days)s days, for anyone who has it.") % {"days": LIFETIME.days},
            form=form,
            button=_("Make the invitation"),
            save=lambda: invite(Invitation(**form.cleaned_data), user),
            once=True,
            done=_("The invitation has been made."),
            back=page_url(shown) if shown and wanted else page_url(Invitation, "changelist"),
            competition=shown,
        )
        return _ask_for_link(request, question)


@page(Competition, "invite_players")
def invite_everyone(request: HttpRequest, competition: Competition) -> HttpResponse:
    text = _(
        "Players with no account or invitation yet get a link each, up to %(most)s at a time. It works once, for "
        "%(days)s days, and whoever has it becomes that player, so send each to its own player alone."
    )
    question = Question(
        title=_("Invite the players"),
        text=text % {"most": MOST_AT_ONCE, "days": LIFETIME.days},
        button=_("Make the links"),
        save=lambda: invite_players(competition, actor(request)),
        once=True,
        done=_("The invitations have been made."),
        back=page_url(competition),
        competition=competition,
    )
    return _ask_for_link(request, question)


@page(Competition, "let_in")
def let_players_in(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = LettingInForm(kept_out(competition), posted(request))
    question = Question(
        title=_("Let players in"),
        text=_(
            "These names play in %(name)s and have accounts, but none of its organisers has said that they are the "
            "same people. Until you do, the accounts cannot see it."
        )
        % {"name": competition},
        form=form,
        button=_("Let them in"),
        save=lambda: let_in(competition, form.cleaned_data["players"], actor(request)),
        done=_("They can see %(name)s now.") % {"name": competition},
        competition=competition,
    )
    return ask(request, question)


@page(Invitation, "revoke")
def revoke(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    question = Question(
        title=_("Revoke “%(invitation)s”") % {"invitation": invitation},
        text=_("Its link will stop working."),
        button=_("Revoke the invitation"),
        save=lambda: revoke_invitation(invitation, actor(request)),
        done=_("The invitation has been revoked."),
        back=page_url(Invitation, "changelist"),
        destructive=True,
    )
    return ask(request, question)


@page(User, "reset_link")
def reset_link(request: HttpRequest, user: User) -> HttpResponse:
    question = Question(
        title=_("Let %(name)s choose a new password") % {"name": user},
        text=_("The link works once, for a day. Whoever has it can take over the account."),
        button=_("Make the link"),
        save=lambda: hand_out_reset_link(user, actor(request)),
        done=_("The link has been made."),
        back=page_url(user),
    )
    return _ask_for_link(request, question)


def _ask_for_link(request: HttpRequest, question: Question) -> HttpResponse:
    """`save` returns a link, or several with their labels. They would have to be stored to survive a redirect."""
    saved: list[Any] = []
    response = ask(request, replace(question, save=lambda: saved.append(question.save())))
    if not any(saved):
        return response
    links = [(_("The link"), saved[0])] if isinstance(saved[0], str) else saved[0]
    context = {"question": question, "competition": question.competition, "links": links}
    return render_page(request, "admin/league/secret_links.html", question.title, **context)
