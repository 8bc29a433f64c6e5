"""Deductions, withdrawals, absences and lots. None touches a match, so each can be taken back without a trace."""

from collections.abc import Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Player
from league.core.queries.previews import Change
from league.core.services import audit
from league.core.services.locks import locked, require_open, require_unfinished
from league.core.services.validation import validate
from league.tournaments.models import Ruling
from league.tournaments.queries.open_fixtures import has_matches
from league.tournaments.queries.state import ChangeWithRulings, Tournament
from league.tournaments.queries.tables import tables_of, unsplit_ties
from league.tournaments.rules.fixtures import format_of, is_drawn_by_round
from league.tournaments.rules.tables import LeagueSettings
from league.tournaments.services import amendments
from league.tournaments.services.amendments import facts_of
from ratings.errors import Refused

MOST_DEDUCTED = 1000
# Taking these back also changes the field and the fixtures.
UNDONE_BY_AMENDMENT = (*Ruling.ARRIVALS, Ruling.Kind.REPLACED)


def deduction(player: Player, points: int, reason: str) -> list[Ruling]:
    return [Ruling(player=player, kind=Ruling.Kind.DEDUCTION, number=points, reason=reason.strip())]


def withdrawal(player: Player, how: str, reason: str = "") -> list[Ruling]:
    return [Ruling(player=player, kind=how, reason=reason.strip())]


def absence(player: Player, round: int, worth: str = Ruling.Worth.NOTHING) -> list[Ruling]:
    """They are left out of the round's draw or, if that has been published, they forfeit their match."""
    return [Ruling(player=player, kind=Ruling.Kind.ABSENT, number=round, worth=worth)]


def drawing_of_lots(order: Sequence[Player]) -> list[Ruling]:
    """Best first."""
    at = timezone.now()
    return [Ruling(player=each, kind=Ruling.Kind.LOT, number=number, at=at) for number, each in enumerate(order, 1)]


def require_tournament(competition: Competition) -> None:
    if not competition.is_tournament:
        raise Refused(_("That is only for leagues and knockouts."))


def propose_rulings(competition: Competition, rulings: Sequence[Ruling]) -> Change:
    require_tournament(competition)
    _require_running(competition, rulings[0])
    tournament = Tournament(competition)
    for ruling in rulings:
        ruling.competition = competition
        _check(tournament, ruling)
    if rulings[0].kind == Ruling.Kind.LOT:
        _check_lots(tournament, [each.player_id for each in rulings])
    return ChangeWithRulings(competition, rulings=[*tournament.rulings, *rulings])


def make_rulings(competition: Competition, rulings: Sequence[Ruling], actor: audit.Actor) -> None:
    with locked(competition) as competition:
        propose_rulings(competition, rulings)
        for ruling in rulings:
            ruling.save()
            audit.log(actor, "ruling.made", competition, after=facts_of(ruling), reason=ruling.reason)
        if rulings[0].kind in Ruling.WITHDRAWALS:
            hooks.entrants_changed(competition, actor)


def propose_taking_back(ruling: Ruling) -> Change:
    going = {each.pk for each in _taken_together(ruling)}
    if ruling.kind in UNDONE_BY_AMENDMENT:
        return amendments.propose_undoing(ruling)
    return ChangeWithRulings(
        ruling.competition, rulings=[each for each in Tournament(ruling.competition).rulings if each.pk not in going]
    )


def take_back_ruling(ruling: Ruling, actor: audit.Actor) -> None:
    with locked(ruling.competition) as competition:
        going = _taken_together(ruling)
        if ruling.kind in UNDONE_BY_AMENDMENT:
            amendments.amend(amendments.propose_undoing(ruling), actor)
            return
        for each in going:
            audit.log(actor, "ruling.taken_back", competition, before=facts_of(each))
            each.delete()
        if ruling.kind in (*Ruling.WITHDRAWALS, Ruling.Kind.NEWCOMER):
            hooks.entrants_changed(competition, actor)


def _require_running(competition: Competition, ruling: Ruling) -> None:
    """Someone can say before the first draw that they will miss a round."""
    (require_unfinished if ruling.kind == Ruling.Kind.ABSENT else require_open)(competition)


def _taken_together(ruling: Ruling) -> list[Ruling]:
    """The rulings to take back with this one. All the lots of one drawing go together."""
    _require_running(ruling.competition, ruling)
    same = {"kind": ruling.kind, "at": ruling.at} if ruling.kind == Ruling.Kind.LOT else {"pk": ruling.pk}
    if not (found := list(ruling.competition.rulings.filter(**same).exclude(kind__in=Ruling.OF_THE_DRAW))):
        raise Refused(_("That has been taken back already."))
    return found


def _check(tournament: Tournament, ruling: Ruling) -> None:
    name = {"name": ruling.player}
    is_early = ruling.kind == Ruling.Kind.ABSENT and is_drawn_by_round(tournament.ruleset)
    if tournament.ruleset.needs_a_draw and not (is_early or tournament.is_drawn or has_matches(tournament.competition)):
        raise Refused(_("Publish the draw first. Until then you can simply change the entrants."))
    if ruling.player_id not in tournament.players:
        raise Refused(_("%(name)s is not in this competition.") % name)
    if tournament.is_knockout and ruling.kind != Ruling.Kind.FORFEIT_REST:
        raise Refused(_("A knockout has no table. An entrant can only withdraw, and forfeit the rest."))
    if ruling.kind in (*Ruling.WITHDRAWALS, Ruling.Kind.ABSENT) and ruling.player_id in tournament.withdrawals:
        raise Refused(_("%(name)s has withdrawn already.") % name)
    if ruling.kind == Ruling.Kind.DEDUCTION and ruling.player_id in tournament.annulled:
        raise Refused(_("The results of %(name)s are annulled, so they have no points.") % name)
    if ruling.kind == Ruling.Kind.DEDUCTION and not (0 < ruling.number <= MOST_DEDUCTED and ruling.reason):
        raise Refused(_("A deduction takes from 1 to %(limit)s points, and needs a reason.") % {"limit": MOST_DEDUCTED})
    if ruling.kind == Ruling.Kind.ABSENT:
        _check_absence(tournament, ruling)
    if not ruling.reason.isprintable():
        raise Refused(_("The reason must be one line of plain text."))
    validate(ruling)


def _check_lots(tournament: Tournament, order: Sequence[int]) -> None:
    if sorted(order) not in map(sorted, unsplit_ties(tables_of(tournament))):
        raise Refused(_("Lots are drawn between all who share a place, and nobody else."))


def _check_absence(tournament: Tournament, ruling: Ruling) -> None:
    facts = {"name": ruling.player, "round": ruling.number}
    games = [game for game in tournament.games_of([ruling.player_id]) if game.round == ruling.number]
    amendments.check_worth(tournament, ruling.worth)
    if ruling.number not in rounds_of(tournament):
        raise Refused(_("There is no round %(round)s.") % facts)
    if (ruling.player_id, ruling.number) in tournament.missed:
        raise Refused(_("%(name)s misses round %(round)s already.") % facts)
    if not all(game.is_scheduled for game in games):
        raise Refused(_("%(name)s has a result in round %(round)s. Void it first.") % facts)
    if not (games or is_drawn_by_round(tournament.ruleset)):
        raise Refused(_("%(name)s has no match in round %(round)s.") % facts)


def rounds_of(tournament: Tournament) -> range:
    """The numbers of a league's rounds, drawn or not. The next can always be added to those that were planned."""
    latest = tournament.latest_round if format_of(tournament.ruleset).shows_rounds else 0
    if not is_drawn_by_round(tournament.ruleset):
        return range(1, latest + 1)
    return range(
        1, max(latest + 1, LeagueSettings.of(tournament.ruleset).format.count_rounds(len(tournament.seeds))) + 1
    )
