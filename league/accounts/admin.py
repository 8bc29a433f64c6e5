"""Accounts, invitations, API tokens, external ids and ways to sign in."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import allauth.account.admin
import allauth.socialaccount.admin  # noqa: F401
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.timezone import localdate
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.generic import RedirectView

from league.accounts.forms import InvitationForm, LettingInForm, ProviderForm
from league.accounts.models import Invitation, SignInProvider
from league.accounts.queries import may_hand_over
from league.accounts.services import (
    INVITATION,
    LIFETIME,
    MOST_AT_ONCE,
    delete_account,
    delete_provider,
    hand_out_reset_link,
    invite,
    invite_players,
    reset_factors,
    revoke_invitation,
    save_account,
    save_provider,
)
from league.core.admin.base import CompetitionFilter, LeagueAdmin
from league.core.admin.pages import actor, found, link_to, page, page_url, render_page, site
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import PEOPLE, SHARING, SITE, Link, ToDo
from league.core.models import ApiToken, Competition, ExternalId, Player
from league.core.models.player import STAND_IN, stand_ins
from league.core.queries.admissions import in_doubt, kept_out
from league.core.queries.organisers import current_competition, running_competitions
from league.core.queries.permissions import managed_competitions
from league.core.queries.two_factor import factors_of
from league.core.services.admissions import let_in
from league.core.services.api_tokens import revoke_token
from league.core.services.external_ids import delete_external_id, save_external_id
from league.infra.models import Message

admin.site.unregister([Group, User])

RIGHTS = {
    "is_active": (gettext_lazy("Can sign in"), gettext_lazy("Untick this to switch the account and its tokens off.")),
    "is_superuser": (gettext_lazy("Site administrator"), gettext_lazy("Can see and change everything.")),
    "is_staff": (
        gettext_lazy("Can start competitions"),
        gettext_lazy("Not needed for someone whom you name as an organiser of a competition."),
    ),
}
admin.site.unregister([EmailAddress, SocialAccount, SocialApp, SocialToken])
# Passwords are changed in one place, where they are rate-limited.
site.pages.append(
    path("password_change/", site.admin_view(RedirectView.as_view(pattern_name="account_change_password")))
)


@admin.register(User)
class UserAdmin(LeagueAdmin, auth_admin.UserAdmin):
    group = PEOPLE
    summary = gettext_lazy("Accounts that can sign in. The easiest way to make one is an invitation.")
    competition_path = None
    can_add = can_change = can_delete = True
    log_actions = {
        "user.deleted": gettext_lazy("Account deleted"),
        "user.factor_added": gettext_lazy("Authenticator app or passkey added"),
        "user.factor_removed": gettext_lazy("Authenticator app or passkey removed"),
        "user.factors_reset": gettext_lazy("Two-factor sign-in reset"),
    }

    fieldsets = [
        (None, {"fields": ["username", "first_name", "last_name", "email", "plays_as"]}),
        (gettext_lazy("Rights"), {"fields": ["is_active", "is_staff", "is_superuser", "organises"]}),
    ]
    add_form = UserCreationForm
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]})]
    filter_horizontal = ()
    list_display = ["username", "plays_as", "email", "is_active", "last_login"]
    list_filter = ["is_active"]
    list_select_related = ["player"]
    readonly_fields = ["plays_as", "organises"]

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        """Stand-ins are left out of the list and of every picker, unless they are searched for."""
        listed = queryset if search_term.startswith(STAND_IN) else queryset.exclude(pk__in=stand_ins())
        return super().get_search_results(request, listed, search_term)

    @admin.display(description=gettext_lazy("plays as"))
    def plays_as(self, user: User) -> str:
        player = getattr(user, "player", None)
        return format_html('<a href="{}">{}</a>', page_url(player), player) if player else _("Nobody")

    @admin.display(description=gettext_lazy("organises"))
    def organises(self, user: User) -> str:
        names = ", ".join(user.organised_competitions.values_list("name", flat=True))
        return names or _("Nothing yet. Name them under a competition's “Name, dates and access”.")

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name in RIGHTS:
            kwargs["label"], kwargs["help_text"] = RIGHTS[db_field.name]
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if user := context["original"]:
            link = Link(_("Make a link to reset their password"), page_url(user, "reset_link"), _("It needs no email."))
            links = [link]
            if user != request.user and factors_of(user).exists():
                links.append(
                    Link(_("Reset two-factor sign-in"), page_url(user, "reset_factors"), _("For a lost phone."))
                )
            context["link_groups"] = [(PEOPLE._replace(name=_("Locked out?")), links)]
        return super().render_change_form(request, context, *args, **kwargs)

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> Any:
        """Offer a reset link instead, so that only the owner knows the password and decides about their API tokens."""
        if not self.has_change_permission(request):
            raise PermissionDenied
        return redirect(page_url(found(request, User, id), "reset_link"))

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj != request.user and super().has_delete_permission(request, obj)

    def render_delete_form(self, request: HttpRequest, context: dict[str, Any]) -> Any:
        context["consequences"] = _("Its API tokens and invitations go with it. Its player and their results stay.")
        return super().render_delete_form(request, context)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        delete_account(obj, actor(request))

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        save_account(obj, actor(request))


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
    list_select_related = ["competition", "player", "invited_by", "accepted_by"]
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        failed = Message.objects.filter(kind=INVITATION, subject=OuterRef("pk"), state=Message.State.FAILED)
        invitations: QuerySet = super().get_queryset(request).annotate(mail_failed=Exists(failed))
        return invitations

    @admin.display(description=gettext_lazy("status"))
    def state(self, invitation: Invitation) -> str:
        if invitation.accepted_at:
            return _("Accepted by %(name)s") % {"name": invitation.accepted_by or "–"}
        if not invitation.is_usable:
            return _("Revoked") if invitation.revoked_at else _("Expired")
        if invitation.mail_failed:  # type: ignore[attr-defined]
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
        if not (player.is_team or player.has_account) and may_hand_over(actor(request), player):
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


@page(User, "reset_factors")
def reset_two_factor(request: HttpRequest, user: User) -> HttpResponse:
    question = Question(
        title=_("Reset two-factor sign-in for %(name)s") % {"name": user},
        text=_(
            "Make sure that it is really they who ask. Their app, passkeys and recovery codes stop working, and they "
            "are signed out everywhere. Their password is then enough to sign in and set it up again."
        ),
        shown={_("Apps and passkeys"): ", ".join(map(str, factors_of(user).order_by("pk"))) or _("None")},
        button=_("Reset it"),
        save=lambda: reset_factors(user, actor(request)),
        done=_("Two-factor sign-in has been reset."),
        back=page_url(user),
        destructive=True,
    )
    return ask(request, question)


def _ask_for_link(request: HttpRequest, question: Question) -> HttpResponse:
    """Ask, then show the link or labelled links that `save` returns. A redirect would mean storing them."""
    saved: list[Any] = []
    response = ask(request, replace(question, save=lambda: saved.append(question.save())))
    if not any(saved):
        return response
    links = [(_("The link"), saved[0])] if isinstance(saved[0], str) else saved[0]
    context = {"question": question, "competition": question.competition, "links": links}
    return render_page(request, "accounts/admin/secret_links.html", question.title, **context)


@admin.register(ExternalId)
class ExternalIdAdmin(LeagueAdmin):
    summary = gettext_lazy("Players' ids on Discord or elsewhere, by which a bot can find them.")
    competition_path = None
    can_add = can_change = can_delete = True
    log_actions = {
        "external_id.deleted": gettext_lazy("External id deleted"),
        "external_id.saved": gettext_lazy("External id saved"),
    }

    autocomplete_fields = ["player"]
    list_display = ["player", "provider", "uid"]
    list_select_related = ["player"]
    ordering = ["-pk"]
    search_fields = ["=uid", "player__name"]

    def player_links(self, request: HttpRequest, player: Player) -> Iterable[Link]:
        if player.is_team:
            return
        group = SITE._replace(name=_("External ids"), folded=False)
        for each in player.external_ids.order_by("pk"):
            yield Link(str(each), page_url(each), group=group)
        yield Link(_("Add an external id"), page_url(ExternalId, "add", player=player.pk), self.summary, group)

    def save_model(self, request: HttpRequest, obj: ExternalId, form: Any, change: bool) -> None:
        save_external_id(obj, actor(request))

    def delete_model(self, request: HttpRequest, obj: ExternalId) -> None:
        delete_external_id(obj, actor(request))


@admin.register(SignInProvider)
class ProviderAdmin(LeagueAdmin):
    summary = gettext_lazy("Let people sign in with Discord, or with their account at work.")
    competition_path = None
    can_add = can_change = can_delete = True
    log_actions = {
        "provider.deleted": gettext_lazy("Way to sign in deleted"),
        "provider.saved": gettext_lazy("Way to sign in saved"),
    }

    form = ProviderForm
    fieldsets = [
        (None, {"fields": ["provider", "name", "client_id", "secret"]}),
        (gettext_lazy("Only for OpenID Connect"), {"fields": ["provider_id", "issuer"]}),
    ]

    def save_model(self, request: HttpRequest, obj: SignInProvider, form: Any, change: bool) -> None:
        save_provider(obj, actor(request))

    def delete_model(self, request: HttpRequest, obj: SignInProvider) -> None:
        delete_provider(obj, actor(request))


@admin.register(ApiToken)
class ApiTokenAdmin(LeagueAdmin):
    group = SITE
    summary = gettext_lazy("Keys for bots and scripts. People make their own on their account page; delete to revoke.")
    competition_path = None
    can_delete = True
    log_actions = {
        "token.acted_for": gettext_lazy("Acted for a player through the API"),
        "token.made": gettext_lazy("API token made"),
        "token.revoked": gettext_lazy("API token revoked"),
    }

    fields = ["name", "user", "ending", "created_at"]
    list_display = ["name", "user", "ending", "created_at"]
    list_select_related = ["user"]
    ordering = ["-pk"]

    def delete_model(self, request: HttpRequest, obj: ApiToken) -> None:
        revoke_token(obj, actor(request))
