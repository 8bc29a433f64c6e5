"""Late entries, replacements, swaps and absences."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from league.core.forms.fields import NameInput
from league.core.models import Player
from league.core.rules.names import MAX_NAME_LENGTH
from league.core.services.audit import Actor
from league.core.services.players import entrants_named
from league.tournaments.models import Ruling
from league.tournaments.queries.placings import group_name, group_title
from league.tournaments.queries.rounds import round_name
from league.tournaments.queries.state import Amendment, Tournament
from league.tournaments.services import amendments, rulings


class EntrantField(forms.TypedChoiceField):
    """Chooses one of those who are still in."""

    def offer(self, tournament: Tournament) -> None:
        players = {str(pk): tournament.players[pk] for pk in tournament.field if pk not in tournament.withdrawals}
        self.choices = [
            ("", ""),
            *sorted(((pk, each.name) for pk, each in players.items()), key=lambda each: each[1].casefold()),
        ]
        self.coerce = players.__getitem__
        self.error_messages["invalid_choice"] = gettext("They are no longer in this competition.")


class AfterTheDrawForm(forms.Form):
    def __init__(self, tournament: Tournament, actor: Actor, data: Any = None) -> None:
        super().__init__(data)
        self.tournament, self.competition, self.actor = tournament, tournament.competition, actor
        for field in self.fields.values():
            if isinstance(field, EntrantField):
                field.offer(tournament)
        if not amendments.rewards_missed_rounds(tournament.ruleset):
            self.fields.pop("worth", None)

    @property
    def chosen_worth(self) -> str:
        return str(self.cleaned_data.get("worth", Ruling.Worth.NOTHING))

    def named(self, *, adds: bool) -> Player:
        return entrants_named(self.competition, [self.cleaned_data["newcomer"]], self.actor, adds=adds)[0]

    def propose(self, *, adds: bool = False) -> Amendment:
        """A new name is added to the roster only if it `adds`."""
        raise NotImplementedError


def newcomer_field(label: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=MAX_NAME_LENGTH, widget=NameInput)


def worth_field(label: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=Ruling.Worth, initial=Ruling.Worth.NOTHING, widget=forms.RadioSelect)


class LateEntryForm(AfterTheDrawForm):
    newcomer = newcomer_field(_("Name"))
    worth = worth_field(_("For each round that they missed"))

    def __init__(self, tournament: Tournament, actor: Actor, data: Any = None) -> None:
        super().__init__(tournament, actor, data)
        if len(groups := tournament.groups) > 1:
            wording = gettext("%(group)s, which has %(count)s")
            choices = [
                (
                    number,
                    wording
                    % {
                        "group": group_title(group_name(number, len(groups), tournament.ruleset), tournament.ruleset),
                        "count": len(each),
                    },
                )
                for number, each in enumerate(groups)
            ]
            smallest = groups.index(min(groups, key=len))
            self.fields["group"] = forms.TypedChoiceField(
                label=_("Group"), choices=choices, coerce=int, initial=smallest
            )

    def propose(self, *, adds: bool = False) -> Amendment:
        group = self.cleaned_data.get("group")
        return amendments.propose_late_entry(self.competition, [self.named(adds=adds)], self.chosen_worth, group)


class ReplacementForm(AfterTheDrawForm):
    leaver = EntrantField(label=_("Who leaves"))
    newcomer = newcomer_field(_("Who takes their place"))
    worth = worth_field(_("For each round that the newcomer missed"))

    def propose(self, *, adds: bool = False) -> Amendment:
        leaver = self.cleaned_data["leaver"]
        return amendments.propose_replacement(self.competition, leaver, self.named(adds=adds), self.chosen_worth)


class SwapForm(AfterTheDrawForm):
    one = EntrantField(label=_("Who"))
    other = EntrantField(label=_("Changes places with"))

    def propose(self, *, adds: bool = False) -> Amendment:
        return amendments.propose_swap(self.competition, self.cleaned_data["one"], self.cleaned_data["other"])


class AbsenceForm(AfterTheDrawForm):
    player = EntrantField(label=_("Who"))
    round = forms.TypedChoiceField(label=_("Round"), coerce=int)
    worth = worth_field(_("For that round"))

    def __init__(self, tournament: Tournament, actor: Actor, data: Any = None) -> None:
        super().__init__(tournament, actor, data)
        waiting = {game.round for game in tournament.games if game.is_scheduled and not tournament.is_forfeited(game)}
        to_come = gettext("Round %(number)s, not drawn yet")
        field: Any = self.fields["round"]
        field.choices = [
            (number, round_name(number) if number in waiting else to_come % {"number": number})
            for number in rulings.rounds_of(tournament)
            if number in waiting or number > tournament.latest_round
        ]
        field.error_messages["invalid_choice"] = gettext("That round has been played.")

    def rulings(self) -> list[Ruling]:
        return rulings.absence(self.cleaned_data["player"], self.cleaned_data["round"], self.chosen_worth)
