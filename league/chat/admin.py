"""One page on which to connect Slack or Discord, tie channels, and see what is wrong."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_variables
from django.views.decorators.http import require_POST

from league.accounts.queries import may_hand_over
from league.chat.models import LONGEST_ID, Channel, Claim, PlatformName, Post
from league.chat.platforms import set_up
from league.chat.platforms.credentials import BOT_TOKENS, SECRETS, all_secrets, forget_secrets, save_secrets
from league.chat.services import posts
from league.chat.services.channels import tie_channel, tying_warning, untie_channel
from league.chat.services.members import approve_claim, decline_claim
from league.core.admin.base import LeagueAdmin
from league.core.admin.pages import actor, found, page, page_url, render_page
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import SHARING, Link
from league.core.queries.permissions import managed_competitions
from league.infra import environment
from league.infra.text import is_id
from ratings.errors import Refused

# Each secret's label, its shape, and what to say if something else was pasted.
SHAPES = {
    "SLACK_BOT_TOKEN": (gettext_lazy("Bot token"), r"xoxb-[!-~]+", gettext_lazy("A bot token starts with xoxb-.")),
    "SLACK_APP_TOKEN": (gettext_lazy("App token"), r"xapp-[!-~]+", gettext_lazy("An app token starts with xapp-.")),
    "SLACK_SIGNING_SECRET": (
        gettext_lazy("Signing secret"),
        r"(?!xoxb-|xapp-)[!-~]+",
        gettext_lazy("Copy the signing secret from Basic Information. It is not a token, and has no spaces."),
    ),
    "DISCORD_BOT_TOKEN": (gettext_lazy("Bot token"), r"[!-~]+", gettext_lazy("Paste only the token, without spaces.")),
    "DISCORD_PUBLIC_KEY": (
        gettext_lazy("Public key"),
        r"[0-9a-fA-F]{64}",
        gettext_lazy("A public key has 64 characters, from 0 to 9 and a to f."),
    ),
}


class SecretsForm(forms.Form):
    """Its fields have `secret` in their names, so that they are not kept if the session has ended."""

    def __init__(self, platform: str, known: dict[str, str], data: Any = None) -> None:
        super().__init__(data, prefix="secret")
        self.has_saved = False
        for name in SECRETS[platform]:
            label, shape, advice = SHAPES[name]
            is_fixed = bool(environment.value(name))
            self.has_saved |= bool(known[name]) and not is_fixed
            hint = _("Set by %(name)s") % {"name": name} if is_fixed else _("Saved") if known[name] else ""
            self.fields[name] = forms.RegexField(
                rf"\A{shape}\Z",
                label=label,
                max_length=500,
                strip=True,
                required=False,
                disabled=is_fixed,
                error_messages={"invalid": advice},
                widget=forms.PasswordInput({"placeholder": hint, "autocomplete": "new-password"}),
            )


class TieForm(forms.Form):
    platform = forms.ChoiceField(label=gettext_lazy("Chat"), choices=PlatformName.choices)
    workspace = forms.CharField(label=gettext_lazy("Workspace or server id"), max_length=LONGEST_ID)
    uid = forms.CharField(label=gettext_lazy("Channel id"), max_length=LONGEST_ID)

    def __init__(self, request: HttpRequest, data: Any, platform: str) -> None:
        super().__init__(data, initial={"platform": platform})
        running = managed_competitions(request.user).filter(finished_at=None).order_by("-pk")
        self.fields["competition"] = forms.ModelChoiceField(running, label=_("Competition"))


class ExtrasForm(forms.Form):
    voice_channels = forms.BooleanField(
        label=gettext_lazy("A voice channel for each team"),
        help_text=gettext_lazy("They are made when a queue's match starts, and removed when it ends."),
        required=False,
    )
    tier_roles = forms.BooleanField(
        label=gettext_lazy("A role for each tier"),
        help_text=gettext_lazy("Everyone on the server can see a member's roles. Unticking this deletes them."),
        required=False,
    )


@admin.register(Channel)
class ChannelAdmin(LeagueAdmin):
    group = SHARING
    log_actions = {
        "chat.tied": gettext_lazy("Chat channel tied"),
        "chat.untied": gettext_lazy("Chat channel untied"),
        "chat.changed": gettext_lazy("Voice channels or tier roles switched"),
        "chat.admitted": gettext_lazy("Chat member let in"),
        "chat.linked": gettext_lazy("Chat member linked"),
        "chat.unlinked": gettext_lazy("Chat member unlinked"),
        "chat.claim_approved": gettext_lazy("Chat member's claim approved"),
        "chat.claim_declined": gettext_lazy("Chat member's claim declined"),
        "chat.secrets_saved": gettext_lazy("Chat secrets saved"),
        "chat.secrets_forgotten": gettext_lazy("Chat secrets removed"),
    }

    def menu_links(self, request: HttpRequest) -> Iterable[Link]:
        yield Link(_("Slack and Discord"), _home(), _("Let people report results and join queues in their chat."))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return _set_up(request, list(self.get_queryset(request).select_related("competition").order_by("pk")))

    def change_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        found(request, Channel, kwargs["object_id"])
        return redirect(_home())


def _home() -> str:
    return page_url(Channel, "changelist")


@sensitive_variables()
def _set_up(request: HttpRequest, channels: list[Channel]) -> HttpResponse:
    known, sent = all_secrets(), request.POST
    tested, forgotten = sent.get("_test", ""), sent.get("_forget", "")
    if (tested or forgotten) and not actor(request).is_superuser:
        raise PermissionDenied
    if forgotten in SECRETS:
        forget_secrets(forgotten, actor(request))
        messages.success(request, _("The saved secrets have been removed."))
        return redirect(_home())
    ready = [name for name in SECRETS if known[BOT_TOKENS[name]]]
    tie = TieForm(request, sent if "_tie" in sent else None, next(iter(ready), PlatformName.SLACK))
    if tie.is_valid():
        try:
            channel = tie_channel(**tie.cleaned_data, actor=actor(request))
        except Refused as refusal:
            tie.add_error(None, str(refusal))
        else:
            messages.success(request, " ".join([_("The channel is tied."), tying_warning(channel.competition)]))
            return redirect(_home())
    claims = Claim.objects.filter(channel__in=channels).select_related("player", "channel").order_by("pk")
    cards = {name: _card(request, name, known, channels, is_tested=name == tested) for name in SECRETS}
    return render_page(
        request,
        "chat/admin/set_up.html",
        _("Slack and Discord"),
        **cards,
        channels=channels,
        claims=[claim for claim in claims if may_hand_over(actor(request), claim.player)],
        tie=tie,
        is_ready=bool(ready),
        has_https=set_up.has_https(),
        socket_manifest=set_up.slack_manifest(socket_mode=True),
        http_manifest=set_up.slack_manifest(socket_mode=False),
        invitation=set_up.discord_invitation(),
    )


def _card(request: HttpRequest, name: str, known: dict[str, str], channels: list[Channel], *, is_tested: bool) -> Any:
    form, findings = SecretsForm(name, known, request.POST if is_tested else None), []
    if form.is_valid():
        from league.chat.platforms.diagnosis import diagnose

        save_secrets(name, form.cleaned_data, actor(request))
        form = SecretsForm(name, all_secrets())
        findings = diagnose(name, [channel for channel in channels if channel.platform == name])
    return {"name": name, "form": form, "findings": findings, "is_open": is_tested}


@page(Channel, "extras")
def extras(request: HttpRequest, channel: Channel) -> HttpResponse:
    form = ExtrasForm(posted(request), initial={name: getattr(channel, name) for name in ExtrasForm.base_fields})
    question = Question(
        title=_("Voice channels and roles"),
        competition=channel.competition,
        form=form,
        button=_("Save"),
        save=lambda: set_up.set_extras(channel, **form.cleaned_data, actor=actor(request)),
        done=_("Saved. Discord follows within a minute or two."),
        back=_home(),
    )
    return ask(request, question)


@page(Channel, "untie")
def untie(request: HttpRequest, channel: Channel) -> HttpResponse:
    question = Question(
        title=_("Untie %(channel)s") % {"channel": channel},
        competition=channel.competition,
        text=_("Commands and buttons will stop working there. Its messages, players and results all stay."),
        button=_("Untie it"),
        save=lambda: untie_channel(channel, actor(request)),
        done=_("The channel has been untied."),
        back=_home(),
        destructive=True,
    )
    return ask(request, question)


@page(Channel, "claim")
@require_POST
def settle_claim(request: HttpRequest, channel: Channel) -> HttpResponse:
    # The member may have asked for another name since the page was opened.
    shown = {name: request.POST.get(name, "") for name in ("pk", "player")}
    claim = channel.claims.filter(**shown).first() if all(map(is_id, shown.values())) else None
    if claim is None:
        raise Refused(_("That request has been answered already."))
    is_approved = "_approve" in request.POST
    (approve_claim if is_approved else decline_claim)(claim, actor(request))
    posts.refresh(Post.CLAIM, [claim.pk])
    messages.success(request, _("Approved.") if is_approved else _("Declined."))
    return redirect(_home())
