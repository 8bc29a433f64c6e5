"""Deductions, withdrawals and lots. None of them touches a match, so each can be taken back without a trace."""

from collections.abc import Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition, Player
from league.core.queries.previews import Change
from league.core.services import audit
from league.core.services.locks import locked, require_open
from league.core.services.validation import validate
from league.tournaments.models import Ruling
from league.tournaments.queries.open_fixtures import has_matches
from league.tournaments.queries.state import ChangeWithRulings, Tournament
from league.tournaments.queries.tables import tables_of, unsplit_ties
from ratings.errors import Refused

MOST_DEDUCTED = 1000


def deduction(player: Player, points: int, reason: str) -> list[Ruling]:
    return [Ruling(player=player, kind=Ruling.Kind.DEDUCTION, number=points, reason=reason.strip())]


def withdrawal(player: Player, how: str, reason: str = "") -> list[Ruling]:
    return [Ruling(player=player, kind=how, reason=reason.strip())]


def drawing_of_lots(order: Sequence[Player]) -> list[Ruling]:
    """Best first."""
    at = timezone.now()
    return [Ruling(player=each, kind=Ruling.Kind.LOT, number=number, at=at) for number, each in enumerate(order, 1)]


def require_tournament(competition: Competition) -> None:
    if not competition.is_tournament:
        raise Refused(_("That is only for leagues and knockouts."))


def propose_rulings(competition: Competition, rulings: Sequence[Ruling]) -> Change:
    require_open(competition)
    require_tournament(competition)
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
            audit.log(actor, "ruling.made", competition, after=_facts(ruling), reason=ruling.reason)


def propose_taking_back(ruling: Ruling) -> Change:
    going = {each.pk for each in _taken_together(ruling)}
    return ChangeWithRulings(
        ruling.competition, rulings=[each for each in Tournament(ruling.competition).rulings if each.pk not in going]
    )


def take_back_ruling(ruling: Ruling, actor: audit.Actor) -> None:
    with locked(ruling.competition) as competition:
        for each in _taken_together(ruling):
            audit.log(actor, "ruling.taken_back", competition, before=_facts(each))
            each.delete()


def _taken_together(ruling: Ruling) -> list[Ruling]:
    """The rulings to take back with this one. All the lots of one drawing go together."""
    require_open(ruling.competition)
    same = {"kind": ruling.kind, "at": ruling.at} if ruling.kind == Ruling.Kind.LOT else {"pk": ruling.pk}
    if not (found := list(ruling.competition.rulings.filter(**same).exclude(kind=Ruling.Kind.BYE))):
        raise Refused(_("That has been taken back already."))
    return found


def _check(tournament: Tournament, ruling: Ruling) -> None:
    name = {"name": ruling.player}
    if tournament.ruleset.needs_a_draw and not (tournament.is_drawn or has_matches(tournament.competition)):
        raise Refused(_("Publish the draw first. Until then you can simply change the entrants."))
    if ruling.player_id not in tournament.players:
        raise Refused(_("%(name)s is not in this competition.") % name)
    if tournament.is_knockout and ruling.kind != Ruling.Kind.FORFEIT_REST:
        raise Refused(_("A knockout has no table. An entrant can only withdraw, and forfeit the rest."))
    if ruling.kind in Ruling.WITHDRAWALS and ruling.player_id in tournament.withdrawals:
        raise Refused(_("%(name)s has withdrawn already.") % name)
    if ruling.kind == Ruling.Kind.DEDUCTION and ruling.player_id in tournament.annulled:
        raise Refused(_("The results of %(name)s are annulled, so they have no points.") % name)
    if ruling.kind == Ruling.Kind.DEDUCTION and not (0 < ruling.number <= MOST_DEDUCTED and ruling.reason):
        raise Refused(_("A deduction takes from 1 to %(limit)s points, and needs a reason.") % {"limit": MOST_DEDUCTED})
    if not ruling.reason.isprintable():
        raise Refused(_("The reason must be one line of plain text."))
    validate(ruling)


def _check_lots(tournament: Tournament, order: Sequence[int]) -> None:
    if sorted(order) not in map(sorted, unsplit_ties(tables_of(tournament))):
        raise Refused(_("Lots are drawn between all who share a place, and nobody else."))


def _facts(ruling: Ruling) -> dict[str, object]:
    return {"player": ruling.player_id, "ruling": str(ruling.get_kind_display()), "number": ruling.number or None}
