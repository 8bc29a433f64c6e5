"""A draw is worked out without the lock, shown, and then published exactly as it was shown."""

from dataclasses import replace
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Event
from league.core.services import audit
from league.core.services.fixtures import delete_scheduled
from league.core.services.locks import locked, require_unfinished
from league.core.services.seasons import open_competition
from league.infra.db.reads import snapshot
from league.tournaments.models import BoxPlace, Entrant, Fixture, Ruling
from league.tournaments.queries.nights import rounds_so_far
from league.tournaments.queries.open_fixtures import has_matches, has_rounds_to_draw, is_played_out, latest_round
from league.tournaments.queries.rounds import stages
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import drawn_rounds, tables_of
from league.tournaments.rules.fixtures import format_of, is_drawn_by_round
from league.tournaments.rules.formats import Round
from league.tournaments.rules.formats.field import check_field
from league.tournaments.rules.tables import LeagueSettings, Record, build_tables
from league.tournaments.services.upkeep import add_fixtures, refresh_other_stages
from ratings.errors import Refused


class Draw(NamedTuple):
    competition: int
    revision: int
    groups: list[list[int]]
    rounds: list[list[Round]]
    """For each group. A knockout has none, since its matches follow from its seeds."""
    first_round: int = 1


class AlreadyDrawn(Refused):
    pass


def propose_draw(competition: Competition, *, regardless: bool = False) -> Draw:
    """The whole draw or its next round. A club night can go on `regardless` of missing scores."""
    with snapshot():
        competition.refresh_from_db()
        tournament = Tournament(competition)
        if obstacle := obstacle_to_drawing(tournament, regardless=regardless):
            raise Refused(obstacle)
        field, stamp = list(tournament.field), (competition.pk, competition.revision)
        if not format_of(tournament.ruleset).changes_partners:
            check_field(field)
        if tournament.is_knockout:
            return Draw(*stamp, [field], [[]])
        settings = LeagueSettings.of(tournament.ruleset)
        [table] = tables_of(tournament) if tournament.is_drawn else build_tables(Record(groups=[field]), settings)
        earlier = rounds_so_far(tournament) if settings.format.changes_partners else drawn_rounds(tournament)
        away = tournament.away_from(len(earlier) + 1)
    pairer = replace(settings.format, sides_matter=bool(tournament.ruleset.scoring.first_side))
    groups = pairer.draw(field, [row for row in table if row.entrant not in away], earlier)
    entrants, rounds = [list(each.entrants) for each in groups], [list(each.rounds) for each in groups]
    return Draw(*stamp, entrants, rounds, len(earlier) + 1)


def obstacle_to_drawing(tournament: Tournament, *, regardless: bool = False) -> str:
    """Why there is nothing to draw just now, or nothing if there is."""
    competition = tournament.competition
    if not tournament.ruleset.needs_a_draw:
        return _("Entrants choose their own opponents here, so there is no draw.")
    if format_of(tournament.ruleset).changes_partners and tournament.ruleset.rates_teams:
        return _("Players change partners at a club night, so it cannot be for teams.")
    if not tournament.is_drawn:
        return _("There are matches already, so it is too late for a draw.") if has_matches(competition) else ""
    if not is_drawn_by_round(tournament.ruleset):
        return _("The draw has been published already.")
    if format_of(tournament.ruleset).is_played_on_the_spot:
        is_waiting = not regardless and stages(tournament)[-1].unfinished
        return _("The next round can be drawn once every match of this one has a final result.") if is_waiting else ""
    if not has_rounds_to_draw(competition):
        return _("Every round has been drawn. To play another, raise the number of rounds under Format.")
    if not is_played_out(competition):
        return _("The next round can be drawn once every match so far has a final result.")
    return ""


def publish_draw(competition: Competition, draw: Draw, actor: audit.Actor) -> None:
    """Publish a draw exactly as it was shown. This also opens a draft."""
    with locked(competition) as competition:
        require_unfinished(competition)
        if Tournament(competition).is_drawn and (
            draw.first_round == 1 or draw.first_round <= latest_round(competition)
        ):
            raise AlreadyDrawn(_("A draw had been published already, and it stands."))
        if (draw.competition, draw.revision) != (competition.pk, competition.revision):
            raise Refused(_("The competition changed while you were looking, so nothing was published. Look again."))
        if competition.is_draft:
            open_competition(competition, actor)
        for number, group in enumerate(draw.groups):
            competition.entrants.filter(player__in=group).update(group=number)
        numbered = sorted(
            (each for rounds in draw.rounds for each in enumerate(rounds, draw.first_round)), key=lambda each: each[0]
        )
        add_fixtures(
            competition,
            [
                (Fixture(round=number, court=str(court) if each.doubles else ""), sides)
                for number, each in numbered
                for court, sides in enumerate(each.line_ups, 1)
            ],
        )
        Ruling.objects.bulk_create(
            Ruling(competition=competition, player_id=pk, kind=Ruling.Kind.REST, number=number)
            for number, each in numbered
            for pk in each.resting
        )
        for number, each in numbered:
            if each.idle is not None and format_of(competition.ruleset).has_byes:
                competition.rulings.create(player_id=each.idle, kind=Ruling.Kind.BYE, number=number)
        # A table of an earlier day must not count the points for a round that had not been drawn.
        competition.rulings.filter(kind=Ruling.Kind.ABSENT, number=draw.first_round).update(at=timezone.now())
        audit.log(actor, "draw.published", competition, after={"round": draw.first_round})
    refresh_other_stages(competition)


def take_back_draw(competition: Competition, first: int, actor: audit.Actor) -> None:
    """The whole draw or, in a Swiss, its latest round, if none of it has been played. `first` says where it starts."""
    with locked(competition) as competition:
        require_unfinished(competition)
        tournament = Tournament(competition)
        if not tournament.is_drawn or first != first_round_to_take_back(tournament):
            raise Refused(_("That draw has been taken back already, or another has followed it."))
        if not can_take_back(tournament):
            raise Refused(_("Some of these matches have results. Void those first."))
        delete_scheduled(list(_fixtures_from(competition, first).values_list("event", flat=True)))
        if first > 1:
            competition.rulings.filter(kind__in=Ruling.OF_THE_DRAW, number=first).delete()
            competition.rulings.filter(kind__in=Ruling.ARRIVALS, number=first).update(number=first - 1)
        else:
            competition.entrants.filter(player__in=tournament.stand_ins).delete()
            # A Swiss is often drawn again because someone has not come.
            kept = [Ruling.Kind.ABSENT] if is_drawn_by_round(competition.ruleset) else []
            competition.rulings.exclude(kind__in=[*kept, Ruling.Kind.NEWCOMER]).delete()
            BoxPlace.objects.filter(competition=competition).delete()
            competition.bookings.all().delete()
            Entrant.objects.filter(competition=competition).update(group=None)
        audit.log(actor, "draw.taken_back", competition, before={"round": first})
        hooks.entrants_changed(competition, actor)
    refresh_other_stages(competition)


def can_take_back(tournament: Tournament) -> bool:
    fixtures = _fixtures_from(tournament.competition, first_round_to_take_back(tournament))
    return tournament.is_drawn and not fixtures.exclude(event__status=Event.Status.SCHEDULED).exists()


def first_round_to_take_back(tournament: Tournament) -> int:
    return latest_round(tournament.competition) if is_drawn_by_round(tournament.ruleset) else 1


def _fixtures_from(competition: Competition, first: int) -> QuerySet[Fixture]:
    """The fixtures from this round on. A knockout's fixtures have no round number."""
    return competition.fixtures.filter(round__gte=first if first > 1 else 0)
