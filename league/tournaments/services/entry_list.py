"""A league's or a knockout's answer when the core enters someone in it, or takes them out."""

from collections.abc import Sequence
from functools import cached_property

from league.core.models import Competition, Player
from league.core.services.audit import Actor
from league.core.services.entrants import EntryList, Intake
from league.tournaments.models import Ruling
from league.tournaments.queries.state import Tournament
from league.tournaments.services.field import set_field
from league.tournaments.services.rulings import make_rulings, withdrawal


class Field(EntryList):
    is_kept = True

    @cached_property
    def tournament(self) -> Tournament:
        return Tournament(self.competition)

    def intake(self) -> Intake:
        if not self.tournament.ruleset.needs_a_draw:
            return Intake.AT_ONCE
        return Intake.CLOSED if self.tournament.is_drawn else Intake.BEFORE_DRAW

    def players(self) -> list[int]:
        return [pk for pk in self.tournament.field if pk not in self.tournament.withdrawals]

    def add(self, players: Sequence[Player], actor: Actor) -> None:
        self.replace([*dict.fromkeys([*self.tournament.field, *(each.pk for each in players)])], actor)

    def remove(self, players: Sequence[Player], actor: Actor) -> None:
        if self.tournament.is_drawn:
            for player in players:
                make_rulings(self.competition, withdrawal(player, Ruling.Kind.FORFEIT_REST), actor)
        else:
            leavers = {each.pk for each in players}
            self.replace([pk for pk in self.tournament.field if pk not in leavers], actor)

    def replace(self, field: Sequence[int], actor: Actor) -> None:
        set_field(self.competition, field, actor)


def field_of(competition: Competition) -> Field | None:
    is_ours = competition.mode in (Competition.Mode.LEAGUE, Competition.Mode.KNOCKOUT)
    return Field(competition) if is_ours else None
