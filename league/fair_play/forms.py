"""What staff and players fill in about a case, and a competition's thresholds."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import DayField, PlayerField, ReasonField, TicksField, set_choices
from league.core.forms.rules import Fieldsets, setting_field
from league.core.labels import Label, Text
from league.core.models import Competition, Player
from league.core.queries.results import Listed
from league.core.services.validation import MAX_REASON_LENGTH
from league.fair_play.models import TIERS, Appeal, FairPlayCase
from league.fair_play.queries.penalties import Penalty
from league.fair_play.rules.sanctions import LEAST_DEDUCTION, MOST_DEDUCTION, Tier
from league.fair_play.rules.settings import FairPlaySettings
from league.fair_play.services.sanctions import Reach

EFFECTS = {
    Tier.WATCH: _("Waits in the queue are a little longer."),
    Tier.SOFT: _("Low priority in the queue, and rating gains are discarded."),
    Tier.MEDIUM: _("No ranked play or tier protection, and a wait between casual queues."),
    Tier.HARD: _("No queues or tournament matches, and a public mark on the profile."),
    Tier.COMPETITIVE_BAN: _("It does not expire."),
    Tier.ACCOUNT_BAN: _("The account cannot sign in."),
}
REACHES = {
    Reach.COMPETITION: _("This competition, and the seasons that follow it"),
    Reach.ORGANISER: _("Every competition that you organise, and their later seasons"),
    Reach.SITE: _("The whole site"),
}
SECTIONS = {
    _("Thresholds"): {
        "watch_score": _("Score from which an account is watched"),
        "sanction_score": _("Score from which it gets tier 1"),
        "review_margin": _("An organiser decides if the score is within this of tier 1's"),
        "corroboration": _("Opponents' or sharing signal needed for a sanction"),
    },
    _("Weights, which add up to 1"): {
        "age_weight": _("Account age"),
        "play_time_weight": _("Play time"),
        "win_rate_weight": _("Win rate"),
        "opposition_weight": _("Opponents' ratings"),
        "sharing_weight": _("Sharing and input anomalies"),
    },
    _("Signals"): {
        "new_days": _("Days for which an account counts as completely new"),
        "established_days": _("Days after which it is not new"),
        "new_minutes": _("Minutes of play for which it counts as completely new"),
        "established_minutes": _("Minutes after which it is not new"),
        "win_rate_matches": _("Matches in the win rate"),
        "win_rate_least_matches": _("Fewest matches for a win rate"),
        "usual_win_rate": _("Win rate that raises no suspicion"),
        "high_win_rate": _("Win rate that raises full suspicion"),
        "opposition_matches": _("Matches in the opponents' average rating"),
        "opposition_gap": _("Rating gap to the opponents that raises full suspicion"),
        "address_score": _("Score for a shared address"),
        "device_score": _("Score for a shared device"),
        "payment_score": _("Score for a reused payment method"),
        "sharing_threshold": _("Such a score counts in full above"),
        "evasion_signs": _("Evasion signs that raise the score"),
        "evasion_days": _("Days for which accounts on one phone or card are new"),
        "evasion_factor": _("What evasion multiplies the score by"),
        "retention_days": _("Days for which hashed identifiers are kept"),
    },
    _("Boosting"): {
        "rapid_gain": _("A gain above this opens a case"),
        "rapid_gain_matches": _("Within this many matches"),
        "pair_matches": _("Matches searched for pairs"),
        "pair_meetings": _("Fewest meetings of a suspect pair"),
        "pair_chance": _("Their results are suspect if less likely than"),
        "feeding_share": _("Share of one player's wins that suggests losing on purpose"),
    },
    _("Sanctions"): {
        "watch_days": _("Days of tier 0"),
        "soft_days": _("Days of tier 1"),
        "medium_days": _("Days of tier 2"),
        "hard_days": _("Days of tier 3"),
        "casual_wait_minutes": _("Minutes between casual queues in tier 2"),
        "repeat_days": _("Days within which an offence is a repeat"),
        "fresh_matches": _("New matches before someone is judged again"),
    },
    _("Calibration"): {
        "calibration_matches": _("Matches"),
        "calibration_days": _("Over at least this many days"),
        "calibration_deviations": _("Standard deviations allowed"),
        "calibration_minutes": _("Or, for tiers 0 and 1, minutes of play"),
        "calibration_minutes_days": _("Those minutes spread over at least this many days"),
    },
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
                "If you stop enforcing, automatic sanctions end at once. Those that an organiser imposed stay."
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
    return f"{date_format(localtime(match.event.at), 'DATETIME_FORMAT')}: {' – '.join(sides)}"


class ThresholdsForm(forms.Form):
    def __init__(self, current: FairPlaySettings, data: Any = None) -> None:
        super().__init__(data)
        declared = FairPlaySettings.settings()
        for labels in SECTIONS.values():
            for name, label in labels.items():
                usual = _("Usually %(value)s.") % {"value": declared[name].default}
                self.fields[name] = setting_field(declared[name], getattr(current, name), {name: Label(label, usual)})

    @property
    def fieldsets(self) -> Fieldsets:
        return [
            (title, {"fields": list(labels), "classes": ["collapse"] if index else []})
            for index, (title, labels) in enumerate(SECTIONS.items())
        ]
