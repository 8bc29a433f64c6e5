"""What staff and players fill in about a fair play case."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext_lazy as _

from league.forms.fields import DayField, PlayerField, ReasonField, set_choices
from league.forms.merging import TicksField
from league.labels import EFFECTS, Text
from league.models import Appeal, Competition, FairPlayCase, Player
from league.models.sanction import TIERS
from league.queries.fair_play.penalties import Penalty
from league.queries.results import Listed
from league.rules.fair_play.sanctions import LEAST_DEDUCTION, MOST_DEDUCTION, Tier
from league.services.checking import MAX_REASON_LENGTH
from league.services.fair_play.sanctions import Reach

REACHES = {
    Reach.COMPETITION: _("This competition, and the seasons that follow it"),
    Reach.ORGANISER: _("Every competition that you organise, and their later seasons"),
    Reach.SITE: _("The whole site"),
}


def statement(label: Text, help_text: Text, *, required: bool = True) -> forms.CharField:
    return forms.CharField(
        label=label,
        help_text=help_text,
        required=required,
        max_length=MAX_REASON_LENGTH,
        widget=forms.Textarea({"rows": 4}),
    )


def private_reason(*, required: bool = False) -> ReasonField:
    field = ReasonField(required=required)
    field.help_text = _("Kept with the case. Only organisers see it.")
    return field


class ModeForm(forms.Form):
    mode = forms.ChoiceField(label=_("Fair play"), choices=Competition.FairPlay.choices, widget=forms.RadioSelect)

    def __init__(self, current: str, data: Any = None) -> None:
        modes = Competition.FairPlay
        super().__init__(data, initial={"mode": modes.OBSERVE if current == modes.OFF else current})
        field = self.fields["mode"]
        if current == modes.OFF:
            set_choices(self, "mode", [each for each in modes.choices if each[0] != modes.ENFORCE])
            field.help_text = _("It starts with the matches so far. Once you trust its cases, come back to enforce it.")
        elif current == modes.OBSERVE:
            field.help_text = _("Enforcing applies to each player from their next match or signal.")
        else:
            field.help_text = _(
                "If you stop enforcing, automatic sanctions end at once. Those that staff imposed stay."
            )


class SanctionForm(forms.Form):
    tier = forms.TypedChoiceField(label=_("Sanction"), coerce=lambda text: Tier(int(text)), widget=forms.RadioSelect)
    days = forms.IntegerField(
        label=_("Days"),
        required=False,
        min_value=1,
        max_value=90,
        help_text=_("After today: 1–7 for tier 1, 7–30 for tier 2, 30–90 for tier 3. Leave empty for the usual."),
    )
    reach = forms.TypedChoiceField(
        label=_("Where it holds"), coerce=Reach, initial=Reach.COMPETITION.value, widget=forms.RadioSelect
    )
    reason = private_reason(required=True)

    def __init__(self, suggested: Tier, is_administrator: bool, data: Any = None) -> None:
        tiers = [tier for tier in Tier if is_administrator or tier is not Tier.ACCOUNT_BAN]
        super().__init__(data, initial={"tier": min(suggested, tiers[-1]).value})
        set_choices(self, "tier", [(tier.value, f"{TIERS[tier]}. {EFFECTS[tier]}") for tier in tiers])
        left_out = Reach.ORGANISER if is_administrator else Reach.SITE
        set_choices(self, "reach", [(reach.value, words) for reach, words in REACHES.items() if reach is not left_out])


class DeductionForm(forms.Form):
    points = forms.IntegerField(label=_("Points to take"), min_value=LEAST_DEDUCTION, max_value=MOST_DEDUCTION)
    reason = ReasonField(required=True)


class ResetForm(forms.Form):
    reason = ReasonField(required=True)


class RefundForm(forms.Form):
    since = DayField(label=_("From"), required=False, help_text=_("Leave empty for the whole season."))
    reason = ReasonField(required=True)


class UndoForm(forms.Form):
    """Lists what a case did. A subclass asks more, and `shown_when` names the answer that brings the list up."""

    shown_when = ""

    def __init__(self, penalties: Sequence[Penalty], data: Any = None) -> None:
        super().__init__(data)
        possible = {each.id: each.description for each in penalties if not each.obstacle}
        self.stuck = [each for each in penalties if each.obstacle]
        self.fields["undo"] = TicksField(
            label=_("Undo what this case did"), choices=possible, initial=list(possible), required=False
        )

    @property
    def fieldsets(self) -> list[tuple[None, dict[str, list[str]]]]:
        return [(None, {"fields": [name for name in self.fields if name != "undo"]})]


class DecisionForm(UndoForm):
    shown_when = "decision--overturned"

    decision = forms.ChoiceField(label=_("Decision"), choices=Appeal.Decision.choices, widget=forms.RadioSelect)
    checks = forms.MultipleChoiceField(
        label=_("Checks passed"),
        choices=Appeal.Check.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Only the tick is kept. Never copy a number or a document into this site."),
    )
    answer = statement(_("Answer (optional)"), _("The player reads this."), required=False)

    def __init__(self, penalties: Sequence[Penalty], *, is_appealed: bool, is_in_force: bool, data: Any = None) -> None:
        super().__init__(penalties, data)
        possible: dict[str, bool] = {Appeal.Decision.REINSTATED: is_in_force, Appeal.Decision.REJECTED: is_appealed}
        set_choices(self, "decision", [each for each in Appeal.Decision.choices if possible.get(each[0], True)])
        if not is_appealed:
            del self.fields["answer"]


class ClosingForm(UndoForm):
    shown_when = "status--dismissed"

    status = forms.ChoiceField(
        label=_("Outcome"),
        widget=forms.RadioSelect,
        choices=[
            (FairPlayCase.Status.UPHELD, _("Upheld: the suspicion was right, and any sanction runs its course")),
            (FairPlayCase.Status.DISMISSED, _("Dismissed: they did nothing wrong")),
        ],
    )
    reason = private_reason()


class WhoForm(forms.Form):
    def __init__(self, players: QuerySet[Player], data: Any = None) -> None:
        super().__init__(data)
        self.fields["player"] = PlayerField(players, label=_("Name"))


class AppealForm(forms.Form):
    reason = statement(
        _("Why should it be lifted?"), _("Only the organisers read this. Leave out phone, card and document numbers.")
    )


class PlayerReportForm(forms.Form):
    # In a browser, a field called `matches` would hide its form's method of that name from scripts.
    prefix = "report"

    matches = forms.TypedMultipleChoiceField(
        label=_("In which matches?"), coerce=int, widget=forms.CheckboxSelectMultiple
    )
    reason = statement(_("What did you notice?"), _("Only the organisers read this. The player is not told who wrote."))

    def __init__(self, recent: Sequence[Listed], data: Any = None) -> None:
        super().__init__(data)
        set_choices(self, "matches", [(each.event.pk, _describe(each)) for each in recent])


def _describe(match: Listed) -> str:
    sides = (" + ".join(player.name for player in side.players) for side in match.sides)
    return f"{date_format(localtime(match.event.at), 'j M, H:i')}: {' – '.join(sides)}"
