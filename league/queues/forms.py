"""What a player asks of a queue, and an organiser's fine-tuning of one."""

from typing import Any

from django import forms
from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import PlayerField, refusal_as_error, set_choices
from league.core.forms.rules import Fieldsets, setting_field, with_labels
from league.core.models import Player
from league.infra.humanize import ordinal
from league.queues import labels
from league.queues.models import Lobby, Queue
from league.queues.rules import QueueSettings, Wishes
from league.queues.rules.regions import MAX_PING
from league.queues.rules.widening import MAX_POINTS


class WishesForm(forms.Form):
    """It asks only about what the queue has set up."""

    platform = forms.ChoiceField(label=_("Platform"))
    crossplay = forms.BooleanField(label=_("Play with other platforms too"), required=False)
    region = forms.ChoiceField(label=_("Region"), required=False)
    region_locked = forms.BooleanField(label=_("Play only in this region"), required=False)
    ping_limit = forms.IntegerField(label=_("Highest ping, in ms"), required=False, min_value=1, max_value=MAX_PING)
    accepts_high_ping = forms.BooleanField(label=_("Accept a high ping for a shorter wait"), required=False)
    own_window = forms.IntegerField(
        label=_("Only players within this many points of my rating"),
        help_text=_("You may wait longer."),
        required=False,
        min_value=0,
        max_value=MAX_POINTS,
    )
    by_mail = forms.BooleanField(label=_("Email me when a match is found"), required=False)

    RARE = ("region_locked", "ping_limit", "accepts_high_ping", "own_window", "by_mail")

    def __init__(self, queue: Queue, wishes: Wishes, data: Any = None) -> None:
        ranks = {f"role_{rank}": role for rank, role in enumerate(wishes.roles, start=1)}
        super().__init__(data, initial=wishes._asdict() | ranks, label_suffix="")
        rules = queue.rules
        self._offer("platform", [(each, each) for each in rules.platforms], "crossplay")
        regions = [(each.name, each.name) for each in rules.regions]
        self._offer(
            "region",
            regions and [("", pgettext("region", "Any")), *regions],
            "region_locked",
            "ping_limit",
            "accepts_high_ping",
        )
        if not queue.competition_id:
            del self.fields["own_window"]
        if not settings.EMAIL_URL:
            del self.fields["by_mail"]
        roles = [(role.name, role.name) for role in rules.roles]
        self.ranks = [f"role_{rank}" for rank in range(1, len(roles) + 1)]
        for rank, name in enumerate(self.ranks, start=1):
            label = gettext("Role") if rank == 1 else gettext("%(rank)s choice") % {"rank": ordinal(rank)}
            nothing = pgettext("role", "Any") if rank == 1 else "—"
            self.fields[name] = forms.ChoiceField(label=label, required=False, choices=[("", nothing), *roles])

    def _offer(self, name: str, choices: list[Any], *dependants: str) -> None:
        set_choices(self, name, choices)
        for each in () if choices else (name, *dependants):
            del self.fields[each]

    @property
    def usual_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in (*self.RARE, *self.ranks)]

    @property
    def role_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.ranks]

    @property
    def rare_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self.RARE]

    @property
    def shows_rare_fields(self) -> bool:
        return any(field.value() or field.errors for field in self.rare_fields)

    @property
    def changes(self) -> dict[str, Any]:
        chosen = {name: value for name, value in self.cleaned_data.items() if name not in self.ranks}
        return chosen | {"roles": tuple(filter(None, (self.cleaned_data[name] for name in self.ranks)))}


class QueueSettingsForm(forms.Form):
    def __init__(self, queue: Queue, data: Any = None) -> None:
        super().__init__(data)
        self.current, idle = queue.options.values(), _idle_settings(queue)
        for name, setting in QueueSettings.settings().items():
            if name not in idle:
                self.fields[name] = setting_field(setting, self.current[name], labels.QUEUE_SETTINGS)
        self.fieldsets: Fieldsets = [
            (title or None, {"fields": shown, "classes": ["collapse"] if title else []})
            for title, section in labels.SECTIONS.items()
            if (shown := [name for name in section if name in self.fields])
        ]

    def clean(self) -> None:
        if not self.errors:
            with refusal_as_error(lambda message: with_labels(message, labels.QUEUE_SETTINGS)):
                QueueSettings.configure({**self.current, **self.cleaned_data})


class SubstitutionForm(forms.Form):
    def __init__(self, lobby: Lobby, known: QuerySet[Player], data: Any = None) -> None:
        super().__init__(data)
        seated = Player.objects.filter(pk__in=[seat.player_id for seat in lobby.seats.all() if seat.is_in_team])
        self.fields["leaving"] = forms.ModelChoiceField(seated.order_by("key"), label=_("Player to take out"))
        self.fields["joining"] = PlayerField(known, label=_("Substitute"))


def _idle_settings(queue: Queue) -> set[str]:
    needs = [
        (labels.HANDICAP_SETTINGS, queue.steps.filter(handicaps=True).exists()),
        (labels.ROLE_SETTINGS, queue.rules.roles),
        (labels.PLATFORM_SETTINGS, queue.rules.platforms),
        (labels.MAP_SETTINGS, queue.rules.maps),
        (labels.REGION_SETTINGS, queue.rules.regions),
        (labels.SERVER_SETTINGS, queue.servers.exists()),
    ]
    return {name for names, is_set_up in needs if not is_set_up for name in names}
