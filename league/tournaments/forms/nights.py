"""The forms of a club night's page."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import NamesField, set_choices
from league.core.forms.rules import setting_field
from league.core.models import Competition, Player
from league.core.queries.competitions import offered_outcomes
from league.core.services.matches import Result
from league.tournaments.forms.fixtures import FixtureResultForm, ResultsForm
from league.tournaments.labels import SETTINGS
from league.tournaments.queries.nights import Night
from league.tournaments.queries.rounds import Engagement
from league.tournaments.rules.formats.club_night import MAX_PLAYERS
from league.tournaments.rules.tables import LeagueSettings


class PlayersField(forms.TypedMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, label: Any) -> None:
        super().__init__(label=label, coerce=int, required=False)


class NightForm(ResultsForm):
    """One form for the whole page, so that no button loses what was typed elsewhere on it."""

    here = PlayersField(_("Who is here"))
    names = NamesField(
        MAX_PLAYERS,
        label=_("Add players or guests"),
        required=False,
        help_text=_("One name on each line."),
        widget=forms.Textarea({"rows": 2, "spellcheck": "false", "autocapitalize": "words"}),
    )
    guests = PlayersField(_("Who was only a guest?"))

    def __init__(self, night: Night, entries: Sequence[Engagement], guests: Sequence[Player], data: Any) -> None:
        tournament = night.tournament
        others = (each for stage in night.stages for each in stage.engagements)
        super().__init__(tournament.competition, entries, others, data)
        self.fields["courts"] = setting_field(LeagueSettings.settings()["courts"], night.settings.courts, SETTINGS)
        self.initial["here"] = night.here
        for name, players in ("here", tournament.players.values()), ("guests", guests):
            set_choices(self, name, [(each.pk, each.name) for each in sorted(players, key=lambda each: each.key)])

    @property
    def changes_next_round(self) -> bool:
        return bool(self.results or self.confirmed or {"here", "names", "courts"}.intersection(self.changed_data))


class CorrectionForm(FixtureResultForm):
    def __init__(self, competition: Competition, engagement: Engagement, data: Any) -> None:
        super().__init__(competition.ruleset, engagement, offered_outcomes(competition), data, "match")
        self.initial.update(zip(("home", "away"), (side.score for side in engagement.game.sides), strict=True))

    def clean(self) -> None:
        if self.is_blank:
            raise forms.ValidationError(gettext("Give the points that each side scored."))
        super().clean()

    @property
    def corrected(self) -> Result:
        assert self.result
        return self.result
