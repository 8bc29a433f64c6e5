"""Changing a published draw: late entries, replacements and swaps. No result is ever touched.

Each `propose_…` returns the draw as it would be. To store one, propose it under the lock and pass it to `amend`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Match, Player
from league.core.rules.ruleset import Ruleset
from league.core.services import audit
from league.core.services.fixtures import delete_scheduled, schedule_matches
from league.core.services.locks import locked, require_open
from league.core.services.validation import check_entrants
from league.infra.batches import batches
from league.tournaments.models import Entrant, Fixture, Ruling
from league.tournaments.queries.games import Game
from league.tournaments.queries.state import Amendment, Tournament
from league.tournaments.rules.fixtures import format_of, is_drawn_by_round
from league.tournaments.rules.formats import MAX_ENTRANTS
from league.tournaments.rules.formats.round_robin import check_size, fit_in
from league.tournaments.rules.tables import LeagueSettings
from league.tournaments.services.field import keep_own_seeding
from league.tournaments.services.upkeep import add_fixtures
from ratings.errors import Refused

# These go with a place in the draw, and say nothing about whoever has it.
OF_THE_PLACE = (*Ruling.OF_THE_DRAW, *Ruling.ARRIVALS)


def enter_late(
    competition: Competition,
    players: Sequence[Player],
    actor: audit.Actor,
    worth: str = Ruling.Worth.NOTHING,
    group: int | None = None,
) -> None:
    with locked(competition) as competition:
        amend(propose_late_entry(competition, players, worth, group), actor)


def propose_late_entry(
    competition: Competition, players: Sequence[Player], worth: str = Ruling.Worth.NOTHING, group: int | None = None
) -> Amendment:
    """They are seeded last. `worth` is what each round so far earns them. The default `group` is the smallest."""
    tournament = drawn_tournament(competition)
    _admit(tournament, players)
    check_worth(tournament, worth)
    if group is not None and not 0 <= group < len(tournament.groups):
        raise Refused(_("There is no such group."))
    is_by_round = is_drawn_by_round(tournament.ruleset)
    field, games, groups = dict(tournament.field), list(tournament.games), [list(each) for each in tournament.groups]
    for player in players:
        number = field[player.pk] = groups.index(min(groups, key=len)) if group is None else group
        if not (is_by_round or tournament.is_knockout):
            opponents = [pk for pk in groups[number] if pk not in tournament.stand_ins]
            games += fixtures_against(tournament, games, player.pk, opponents)
            check_size(len(games))
        groups[number].append(player.pk)
    missed = tournament.latest_round if is_by_round else 0
    arrivals = [Ruling(player=each, kind=Ruling.Kind.LATE, number=missed, worth=worth) for each in players]
    return _amendment(tournament, field, games, [*tournament.rulings, *arrivals])


def propose_replacement(
    competition: Competition, leaver: Player, newcomer: Player, worth: str = Ruling.Worth.NOTHING
) -> Amendment:
    """The newcomer takes over whatever is still to be played. A leaver who has results keeps them, and stays listed."""
    tournament = drawn_tournament(competition)
    _require_still_in(tournament, leaver)
    _admit(tournament, [newcomer])
    check_worth(tournament, worth)
    labels = {leaver.pk: newcomer.pk}
    if not _has_a_record(tournament, leaver.pk):
        return _exchanged(tournament, labels)
    if tournament.is_knockout and leaver.pk in tournament.knockout.bracket.places:
        raise Refused(_("%(name)s has nothing left to play.") % {"name": leaver})
    games = [
        game if tournament.is_absent_from(game, leaver.pk) else _reseated(game, labels) for game in tournament.games
    ]
    first = min((game.round for game in games if newcomer.pk in game.player_ids), default=tournament.latest_round + 1)
    missed, now = first - 1 if is_drawn_by_round(tournament.ruleset) else 0, timezone.now()
    rulings = [
        Ruling(player=leaver, kind=Ruling.Kind.REPLACED, at=now),
        Ruling(player=newcomer, kind=Ruling.Kind.STAND_IN, at=now, number=missed, worth=worth),
    ]
    field = tournament.field | {newcomer.pk: tournament.field[leaver.pk]}
    return _amendment(tournament, field, games, [*tournament.rulings, *rulings])


def propose_swap(competition: Competition, one: Player, other: Player) -> Amendment:
    """Two entrants change places: in the latest round if rounds are drawn one by one, and otherwise in the whole draw.

    Swapping them again undoes it.
    """
    tournament = drawn_tournament(competition)
    if one == other:
        raise Refused(_("Choose two different entrants."))
    labels, number = {one.pk: other.pk, other.pk: one.pk}, tournament.latest_round
    is_by_round = is_drawn_by_round(tournament.ruleset)
    for player in one, other:
        _require_still_in(tournament, player)
        if not is_by_round and (_has_a_record(tournament, player.pk) or player.pk in tournament.stand_ins.values()):
            raise Refused(_("%(name)s has a result or a ruling already, so cannot be moved.") % {"name": player})
    if not is_by_round:
        return _exchanged(tournament, labels)

    theirs = [game for game in tournament.games_of(labels) if game.round == number]
    if not theirs:
        raise Refused(_("Neither of them has a match in round %(round)s.") % {"round": number})
    if not all(game.is_scheduled for game in theirs):
        raise Refused(_("One of them has a result in round %(round)s. Void it first.") % {"round": number})
    games = [_reseated(game, labels) if game in theirs else game for game in tournament.games]
    rulings = [
        _handed_over(each, labels) if each.kind in Ruling.OF_THE_DRAW and each.number == number else each
        for each in tournament.rulings
    ]
    seated = {pk for game in theirs for pk in game.player_ids}
    seated |= {each.player_id for each in tournament.rulings_of(*Ruling.OF_THE_DRAW) if each.number == number}
    for taker, giver in (one, other), (other, one):
        if taker.pk not in seated:
            rulings = _with_seat_given_up(tournament, rulings, giver, taker)
    return _amendment(tournament, tournament.field, games, rulings, labels)


def _with_seat_given_up(
    tournament: Tournament, rulings: Sequence[Ruling], giver: Player, taker: Player
) -> list[Ruling]:
    """Someone who has just arrived misses one round less if they take a seat, and one more if they give it back."""
    number, arrivals = (
        tournament.latest_round,
        {each.player_id: each for each in rulings if each.kind in Ruling.ARRIVALS},
    )
    missed = {}
    if taker.pk in arrivals and arrivals[taker.pk].number == number:
        missed[arrivals[taker.pk].pk] = number - 1
    if (giver.pk, number) not in tournament.missed:
        if giver.pk not in arrivals or arrivals[giver.pk].number != number - 1:
            message = _("That would leave %(name)s out of round %(round)s. Mark them absent first.")
            raise Refused(message % {"name": giver, "round": number})
        missed[arrivals[giver.pk].pk] = number
    return [_with(each, number=missed[each.pk]) if each.pk in missed else each for each in rulings]


def propose_undoing(ruling: Ruling) -> Amendment:
    """Take back a late entry, or either half of a replacement."""
    tournament = drawn_tournament(ruling.competition)
    who = tournament.stand_ins[ruling.player_id] if ruling.kind == Ruling.Kind.REPLACED else ruling.player_id
    name, theirs = {"name": tournament.players[who]}, tournament.games_of([who])
    if not all(game.is_scheduled for game in theirs):
        raise Refused(_("%(name)s has results. Void those first, or withdraw them instead.") % name)
    if who in tournament.stand_ins:
        raise Refused(_("Someone has taken the place of %(name)s. Take that back first.") % name)
    field = {pk: group for pk, group in tournament.field.items() if pk != who}
    if ruling.kind == Ruling.Kind.LATE:
        if theirs and is_drawn_by_round(tournament.ruleset):
            raise Refused(_("%(name)s has been drawn to play. Take that round back first, or withdraw them.") % name)
        games = [game for game in tournament.games if who not in game.player_ids]
        return _amendment(tournament, field, games, [each for each in tournament.rulings if each.player_id != who])
    [giver] = (pk for pk, taker in tournament.stand_ins.items() if taker == who)
    rulings = [
        _handed_over(each, {who: giver})
        for each in tournament.rulings
        if (each.player_id != who or each.kind in Ruling.OF_THE_DRAW)
        and (each.player_id, each.kind) != (giver, Ruling.Kind.REPLACED)
    ]
    return _amendment(tournament, field, [_reseated(game, {who: giver}) for game in tournament.games], rulings)


def amend(amendment: Amendment, actor: audit.Actor) -> None:
    """Store what differs, and log it. The amendment must have been proposed under the lock that is still held."""
    with locked(amendment.competition) as competition:
        now = Tournament(competition)
        changes_entrants = now.field.keys() != amendment.field.keys()
        _store_games(competition, now.games, amendment.games)
        _store_field(competition, amendment.field)
        _store_rulings(competition, now.rulings, amendment.rulings, actor)
        for old, new in amendment.moved.items():
            audit.log(actor, "draw.amended", competition, before={"player": old}, after={"player": new})
        keep_own_seeding(competition)
        if changes_entrants:
            hooks.entrants_changed(competition, actor)


def facts_of(ruling: Ruling) -> dict[str, object]:
    return {"player": ruling.player_id, "ruling": Ruling.Kind(ruling.kind).label, "number": ruling.number or None}


def drawn_tournament(competition: Competition) -> Tournament:
    tournament = Tournament(competition)
    if not tournament.is_drawn:
        raise Refused(_("There is no draw yet. Until there is, you can simply change the entrants."))
    require_open(competition)
    return tournament


def _admit(tournament: Tournament, players: Sequence[Player]) -> None:
    """Check newcomers, and make their names known to the tournament."""
    check_entrants(tournament.competition, [each.pk for each in players], {each.pk: each for each in players})
    if len(set(players)) < len(players):
        raise Refused(_("Nobody can be entered twice."))
    if len(tournament.field) + len(players) > MAX_ENTRANTS:
        raise Refused(_("There can be at most %(limit)s entrants.") % {"limit": f"{MAX_ENTRANTS:,}"})
    for player in players:
        if player.pk in tournament.withdrawals:
            raise Refused(_("%(name)s has withdrawn. Take that back instead.") % {"name": player})
        if player.pk in tournament.field:
            raise Refused(_("%(name)s is in the draw already.") % {"name": player})
        tournament.players[player.pk] = player


def check_worth(tournament: Tournament, worth: str) -> None:
    if worth != Ruling.Worth.NOTHING and not rewards_missed_rounds(tournament.ruleset):
        raise Refused(_("Only a Swiss gives points for missed rounds."))


def rewards_missed_rounds(ruleset: Ruleset) -> bool:
    return format_of(ruleset).has_byes


def _require_still_in(tournament: Tournament, player: Player) -> None:
    if player.pk not in tournament.field:
        raise Refused(_("%(name)s is not in this competition.") % {"name": player})
    if player.pk in tournament.withdrawals:
        raise Refused(_("%(name)s has withdrawn. Take that back first.") % {"name": player})


def _has_a_record(tournament: Tournament, who: int) -> bool:
    has_rulings = any(each.player_id == who and each.kind not in OF_THE_PLACE for each in tournament.rulings)
    return has_rulings or not all(game.is_scheduled for game in tournament.games_of([who]))


def _amendment(
    tournament: Tournament,
    field: Mapping[int, int | None],
    games: Sequence[Game],
    rulings: Sequence[Ruling],
    moved: Mapping[int, int] | None = None,
) -> Amendment:
    amendment = Amendment(
        tournament.competition, rulings=rulings, field=field, games=games, moved=moved or {}, players=tournament.players
    )
    if tournament.is_knockout:
        amendment = replace(amendment, games=tournament.games)
        if Tournament.after(amendment).undone:
            message = _("That would change matches that have been played. You can put someone in another's place.")
            raise Refused(message)
    return amendment


def _exchanged(tournament: Tournament, labels: Mapping[int, int]) -> Amendment:
    """The draw as if it had been made with these names."""
    field = {labels.get(pk, pk): group for pk, group in tournament.field.items()}
    games = [_reseated(game, labels) for game in tournament.games]
    return _amendment(tournament, field, games, [_handed_over(each, labels) for each in tournament.rulings], labels)


def _reseated(game: Game, labels: Mapping[int, int]) -> Game:
    if not game.is_scheduled:
        return game
    sides = (side._replace(players=tuple(labels.get(pk, pk) for pk in side.players)) for side in game.sides)
    return game._replace(sides=tuple(sides))


def _handed_over(ruling: Ruling, labels: Mapping[int, int]) -> Ruling:
    return _with(ruling, player_id=labels[ruling.player_id]) if ruling.player_id in labels else ruling


def _with(ruling: Ruling, **values: int) -> Ruling:
    changed = copy(ruling)
    for name, value in values.items():
        setattr(changed, name, value)
    return changed


def fixtures_against(
    tournament: Tournament, games: Sequence[Game], newcomer: int, opponents: Collection[int]
) -> Iterator[Game]:
    """A round robin's. One that goes into a round which is still to come takes that round's date."""
    busy: defaultdict[int, set[int]] = defaultdict(set)
    for game in games:
        for pk in game.player_ids:
            busy[pk].add(game.round)
    now = timezone.now()
    dates = {game.round: at for game in games if (at := game.round_starts_at) and at > now}
    for number, pairing in fit_in(newcomer, opponents, busy, LeagueSettings.of(tournament.ruleset).legs):
        yield Game.planned(pairing, number)._replace(starts_at=dates.get(number), round_starts_at=dates.get(number))


def _store_games(competition: Competition, old: Sequence[Game], new: Sequence[Game]) -> None:
    """A match whose players change keeps its id, and so its date and its court."""
    sides = {game.id: game.sides for game in new}
    delete_scheduled([game.id for game in old if game.id not in sides])
    for batch in batches([game.id for game in old if sides.get(game.id, game.sides) != game.sides]):
        matches = list(Match.objects.filter(pk__in=batch))
        for match in matches:
            match.sides = tuple(sides[match.pk])
        schedule_matches(competition, matches)
        Fixture.objects.filter(event__in=batch).update(moves=F("moves") + 1, moved_at=timezone.now())
    planned = [
        (
            Fixture(round=game.round, starts_at=game.starts_at, round_starts_at=game.round_starts_at),
            [side.players for side in game.sides],
        )
        for game in new
        if not game.id
    ]
    add_fixtures(competition, planned)


def _store_field(competition: Competition, field: Mapping[int, int | None]) -> None:
    wanted = {(pk, seed, group) for seed, (pk, group) in enumerate(field.items(), 1)}
    stored = {(each.player_id, each.seed, each.group): each.pk for each in competition.entrants.all()}
    competition.entrants.filter(pk__in=[stored[each] for each in stored.keys() - wanted]).delete()
    Entrant.objects.bulk_create(
        Entrant(competition=competition, player_id=pk, seed=seed, group=group)
        for pk, seed, group in wanted - stored.keys()
    )


def _store_rulings(competition: Competition, old: Sequence[Ruling], new: Sequence[Ruling], actor: audit.Actor) -> None:
    stored, kept = {each.pk: facts_of(each) for each in old}, {each.pk for each in new}
    for each in old:
        if each.pk not in kept:
            audit.log(actor, "ruling.taken_back", competition, before=facts_of(each))
            each.delete()
    for each in new:
        if not each.pk:
            audit.log(actor, "ruling.made", competition, after=facts_of(each))
        if stored.get(each.pk) != facts_of(each):
            each.competition = competition
            each.save()
