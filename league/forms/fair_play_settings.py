"""A competition's fair play thresholds, under plain headings."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from league.forms.rules import Fieldsets, setting_field
from league.labels import Label
from league.rules.fair_play.settings import FairPlaySettings

SECTIONS = {
    _("Thresholds"): {
        "watch_score": _("Score from which an account is watched"),
        "sanction_score": _("Score from which it gets tier 1"),
        "review_margin": _("Scores this near to that go to an organiser"),
        "corroboration": _("Least opposition or sharing signal that backs a sanction"),
    },
    _("Weights, which add up to 1"): {
        "age_weight": _("Account age"),
        "play_time_weight": _("Play time"),
        "win_rate_weight": _("Win rate"),
        "opposition_weight": _("Opponents' ratings"),
        "sharing_weight": _("Sharing and input anomalies"),
    },
    _("Signals"): {
        "new_days": _("Days for which an account is wholly new"),
        "established_days": _("Days after which it is not new"),
        "new_minutes": _("Minutes of play for which it is wholly new"),
        "established_minutes": _("Minutes after which it is not new"),
        "win_rate_matches": _("Matches in the win rate"),
        "win_rate_least_matches": _("Fewest matches for a win rate"),
        "usual_win_rate": _("Win rate that counts for nothing"),
        "high_win_rate": _("Win rate that counts in full"),
        "opposition_matches": _("Matches in the opponents' mean"),
        "opposition_gap": _("Gap to the opponents that counts in full"),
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
        "feeding_share": _("Share of wins that can be feeding"),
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
        "calibration_minutes_days": _("Those over at least this many days"),
    },
}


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
