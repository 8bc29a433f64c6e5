"""A league's or a knockout's answer when the core enters someone in it, or takes them out."""

from collections.abc import Sequence
from functools import cached_property

from django.utils.translation import gettext as _

from league.core.models import Competition, Player
from league.core.services.audit import Actor
from league.core.services.entrants import EntryList, Intake
from league.tournaments.models import Ruling
from league.tournaments.queries.boxes import newcomers_of
from league.tournaments.queries.rounds import stages
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.fixtures import format_of, is_drawn_by_round
from league.tournaments.rules.formats.boxes import has_boxes
from league.tournaments.services.amendments import enter_late
from league.tournaments.services.boxes import add_newcomers
from league.tournaments.services.field import set_field
from league.tournaments.services.rulings import absence, make_rulings, take_back_ruling, withdrawal
from ratings.errors import Refused


class Field(EntryList):
    is_kept = True
    late_entry_page = "late_entry"

    @cached_property
    def tournament(self) -> Tournament:
        return Tournament(self.competition)

    def intake(self) -> Intake:
        if not self.tournament.ruleset.needs_a_draw:
            return Intake.AT_ONCE
        if not self.tournament.is_drawn:
            return Intake.BEFORE_DRAW
        if self.tournament.is_knockout:
            return Intake.CLOSED if self.competition.match_count else Intake.IF_APPROVED
        return Intake.AT_ONCE if format_of(self.tournament.ruleset).is_played_on_the_spot else Intake.IF_APPROVED

    def players(self) -> list[int]:
        return [pk for pk in self.tournament.field if pk not in self.tournament.withdrawals]

    def in_play(self) -> set[int]:
        rounds = stages(self.tournament) if format_of(self.tournament.ruleset).is_played_on_the_spot else []
        return {pk for each in rounds[-1:] for game in each.unfinished for pk in game.player_ids}

    def add(self, players: Sequence[Player], actor: Actor) -> None:
        for ruling in self.tournament.rulings_of(*Ruling.WITHDRAWALS):
            if ruling.player in players:
                self._readmit(ruling, actor)
        newcomers = [each for each in players if each.pk not in self.tournament.field]
        if not self.tournament.is_drawn:
            self.replace([*self.tournament.field, *(each.pk for each in newcomers)], actor)
        elif newcomers:
            enter_late(self.competition, newcomers, actor)

    def _readmit(self, ruling: Ruling, actor: Actor) -> None:
        """Someone who comes back to a Swiss has still missed the rounds that are over."""
        if ruling.kind == Ruling.Kind.REPLACED:
            raise Refused(_("Someone has taken the place of %(name)s. Take that back first.") % {"name": ruling.player})
        take_back_ruling(ruling, actor)
        tournament = self.tournament
        for game in tournament.games_of([ruling.player_id]) if is_drawn_by_round(tournament.ruleset) else ():
            is_over = game.is_scheduled and game.round < tournament.latest_round
            if is_over and not tournament.is_absent_from(game, ruling.player_id):
                make_rulings(self.competition, absence(ruling.player, game.round), actor)

    def remove(self, players: Sequence[Player], actor: Actor) -> None:
        if self.tournament.is_drawn:
            for player in players:
                make_rulings(self.competition, withdrawal(player, Ruling.Kind.FORFEIT_REST), actor)
        else:
            leavers = {each.pk for each in players}
            self.replace([pk for pk in self.tournament.field if pk not in leavers], actor)

    def replace(self, field: Sequence[int], actor: Actor) -> None:
        set_field(self.competition, field, actor)


class BoxField(Field):
    """Once the boxes are drawn, newcomers wait for the next period."""

    def intake(self) -> Intake:
        return Intake.NEXT_PERIOD if self.tournament.is_drawn else Intake.BEFORE_DRAW

    def players(self) -> list[int]:
        return [*super().players(), *newcomers_of(self.tournament)]

    def add(self, players: Sequence[Player], actor: Actor) -> None:
        new = [each for each in players if self.tournament.is_drawn and each.pk not in self.tournament.field]
        super().add([each for each in players if each not in new], actor)
        if new:
            add_newcomers(self.competition, new, actor)

    def remove(self, players: Sequence[Player], actor: Actor) -> None:
        for ruling in self.tournament.rulings_of(Ruling.Kind.NEWCOMER):
            if ruling.player in players:
                take_back_ruling(ruling, actor)
        super().remove([each for each in players if each.pk in self.tournament.field], actor)


def field_of(competition: Competition) -> Field | None:
    if has_boxes(competition.ruleset):
        return BoxField(competition)
    is_ours = competition.mode in (Competition.Mode.LEAGUE, Competition.Mode.KNOCKOUT)
    return Field(competition) if is_ours else None
