"""A club night as it stands: its rounds, who is there, and who is new."""

from functools import cached_property

from django.db.models import Exists, OuterRef, Q, QuerySet

from league.core.models import Competition, Participant, Player
from league.tournaments.models import Entrant, Ruling
from league.tournaments.queries.games import Game
from league.tournaments.queries.rounds import Stage, stages
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.formats.field import Doubles, Round
from league.tournaments.rules.tables import LeagueSettings


class Night:
    def __init__(self, competition: Competition) -> None:
        self.tournament = Tournament(competition)
        self.settings = LeagueSettings.of(self.tournament.ruleset)

    @cached_property
    def stages(self) -> list[Stage]:
        return stages(self.tournament)

    @property
    def latest(self) -> Stage | None:
        """The round on court. An earlier one may still lack a score."""
        return self.stages[-1] if self.stages else None

    @property
    def next_round(self) -> int:
        return self.latest.number + 1 if self.latest else 1

    def absent_from(self, round: int) -> set[int]:
        return {each.player_id for each in self.tournament.rulings_of(Ruling.Kind.ABSENT) if each.number == round}

    @cached_property
    def here(self) -> list[int]:
        """Those who are in the next round's draw."""
        away = self.absent_from(self.next_round).union(self.tournament.withdrawals)
        return [pk for pk in self.tournament.field if pk not in away]


def rounds_so_far(tournament: Tournament) -> list[Round]:
    """As the draw needs them. A match that someone's absence called off has made no partners."""

    def doubles(game: Game) -> Doubles:
        one, partner, other, their_partner = game.player_ids
        return (one, partner), (other, their_partner)

    return [
        Round(
            [],
            doubles=[doubles(game) for game in stage.games if not tournament.is_forfeited(game)],
            resting=[player.pk for player in stage.resting],
        )
        for stage in stages(tournament)
    ]


def possible_guests(competition: Competition) -> QuerySet[Player]:
    """The entrants who have no account and have taken part in nothing else."""
    played = Participant.objects.filter(player=OuterRef("pk")).exclude(competition=competition)
    entered = Entrant.objects.filter(player=OuterRef("pk")).exclude(competition=competition)
    return Player.objects.filter(
        ~Exists(played.exclude(event__source=competition.pk)),
        ~Exists(entered),
        # Asked as `user=None`, SQLite would go through everyone on the site who has no account.
        ~Q(user__isnull=False),
        entries__competition=competition,
        retired=False,
    )
