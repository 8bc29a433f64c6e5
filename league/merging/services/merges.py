"""Merging duplicate players or teams, and undoing it."""

from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core import hooks
from league.core.models import Competition, Event, Player, StartingRating
from league.core.services import audit
from league.core.services.admissions import VOUCHING, limit_vouching
from league.core.services.locks import lock_in_order
from league.core.services.players import refresh_listings
from league.merging.models import Merge
from league.merging.queries import (
    MovingEvent,
    competitions_of,
    events_among,
    events_of,
    moving,
    relation_name,
    shared_event,
)
from league.merging.services.belongings import move_belongings, return_belongings
from league.merging.services.seasons import Handover, hand_over, handovers
from league.queues.queries.permissions import live_member
from league.queues.services.departures import reconsider_ticket, withdraw
from league.tournaments.models import Entrant, Ruling
from ratings.errors import Outdated, Refused

STARTS = relation_name(StartingRating.player.field)


class NumbersChanged(Outdated):
    def __init__(self) -> None:
        super().__init__(_("A result has changed the numbers since you saw them, so nothing has been saved."))


def check_merge(duplicate: Player, survivor: Player) -> None:
    _check_players(duplicate, survivor)
    _check_histories(duplicate, survivor)


def moving_account(duplicate: Player, survivor: Player) -> User | None:
    """The duplicate's, unless it is only a stand-in and the survivor has one too."""
    return duplicate.user if duplicate.has_account or not survivor.user_id else None


def propose_merge(duplicate: Player, survivor: Player) -> list[Handover]:
    check_merge(duplicate, survivor)
    kept = set(survivor.starting_ratings.values_list("competition_id", flat=True))
    starts = {
        competition: {duplicate.pk: None} if competition in kept else {duplicate.pk: None, survivor.pk: rating}
        for competition, rating in duplicate.starting_ratings.values_list("competition_id", "rating")
    }
    return handovers(duplicate, survivor, moving(events_of(duplicate)), starts)


@transaction.atomic
def merge_players(
    duplicate: Player, survivor: Player, actor: audit.Actor, revisions: Mapping[int, int] | None = None
) -> Merge:
    """The survivor takes everything. The duplicate stays behind as an alias, so that its name still finds them.

    `revisions` are those of the open seasons that a preview showed, by competition.
    """
    current = _lock(duplicate, survivor)
    withdraw(duplicate)
    if live_member(duplicate):
        # The survivor takes over a match in progress, and cannot be searching as well.
        withdraw(survivor)
    seasons = propose_merge(duplicate, survivor)
    _require_as_seen(seasons, revisions, current)
    events = sorted(event.pk for season in seasons for event in season.events)
    account = moving_account(duplicate, survivor)
    merge = Merge(duplicate=duplicate, survivor=survivor, events=events, account=account.pk if account else None)
    if not duplicate.vouched_everywhere and duplicate.members.exists():
        limit_vouching(survivor, duplicate.vouched_by_id)
    hooks.before_merge(duplicate, survivor)
    # First, so that a knockout's seeds name the same players as its matches when each season is checked.
    move_belongings(merge)
    _hand_over_all(seasons, gettext_noop("Merged players"))
    merge.save()
    duplicate.alias_of, duplicate.user = survivor, account
    _settle(duplicate, survivor, merge.account)
    reconsider_ticket(survivor)
    audit.log(actor, "player.merged", before={"player": duplicate.pk}, after={"player": survivor.pk})
    return merge


def propose_unmerge(merge: Merge) -> list[Handover]:
    duplicate, survivor = merge.duplicate, merge.survivor
    if survivor.alias_of:
        names = {"name": survivor, "other": survivor.alias_of}
        raise Refused(_("%(name)s has since been merged into %(other)s. Undo that first.") % names)
    moved = survivor.starting_ratings.filter(pk__in=_moved(merge, StartingRating))
    starts = {row["competition_id"]: {duplicate.pk: row["rating"]} for row in merge.dropped.get(STARTS, ())}
    starts |= {start.competition_id: {duplicate.pk: start.rating, survivor.pk: None} for start in moved}
    events = events_among(merge.events, survivor)
    places = _places_taken(merge, events)
    events = [each for each in events if (each.source or each.competition_id) not in places]
    in_places = events_of(survivor).filter(Q(competition__in=places) | Q(source__in=places))
    seasons = handovers(survivor, duplicate, [*events, *moving(in_places)], starts)
    own_rulings = survivor.rulings.exclude(pk__in=_moved(merge, Ruling)).exclude(competition__in=places)
    for season in seasons:
        season.takes_place = season.competition.pk in places
        season.kept_rulings = set(own_rulings.values_list("pk", flat=True))
        if season.competition.is_finished and not _is_whole(season):
            raise Refused(
                _("%(name)s finished with the two as one player. Reopen it to undo this merge.")
                % {"name": season.competition}
            )
    return seasons


@transaction.atomic
def unmerge_players(merge: Merge, actor: audit.Actor, revisions: Mapping[int, int] | None = None) -> None:
    """Hand back what the merge took. Outside a draw, what has been entered for the survivor since stays with them."""
    duplicate, survivor = merge.duplicate, merge.survivor
    current = _lock(duplicate, survivor)
    if not Merge.objects.filter(pk=merge.pk).delete()[0]:
        raise Refused(_("That merge has been undone already."))
    seasons = propose_unmerge(merge)
    _require_as_seen(seasons, revisions, current)
    return_belongings(merge)
    hooks.after_unmerge(duplicate)
    _hand_over_all(seasons, gettext_noop("Undone merge"))
    duplicate.alias_of = None
    _settle(survivor, duplicate, merge.account)
    audit.log(actor, "player.unmerged", before={"player": survivor.pk}, after={"player": duplicate.pk})


def _hand_over_all(seasons: Sequence[Handover], cause: str) -> None:
    """Ladders go first, so that a finished one's links have been relabelled when their matches are."""
    for season in sorted(seasons, key=lambda each: not each.competition.is_rated):
        hand_over(season, cause)


def _moved(merge: Merge, model: type[StartingRating | Entrant | Ruling]) -> list[int]:
    return [row["id"] for row in merge.moved.get(relation_name(model._meta.get_field("player")), ())]


def _places_taken(merge: Merge, events: Sequence[MovingEvent]) -> set[int]:
    """The draws in which the survivor took the duplicate's place. Undoing must return all of that place's matches."""
    played_in = {each.competition_id for each in events if each.status not in Event.VOIDS}
    taken = Q(pk__in=_moved(merge, Entrant)) | Q(competition__in=played_in)
    drawn = merge.survivor.entries.exclude(group=None).filter(taken)
    return set(drawn.values_list("competition_id", flat=True))


def _require_as_seen(seasons: Sequence[Handover], seen: Mapping[int, int] | None, current: Mapping[int, int]) -> None:
    involved = [season.competition.pk for season in seasons if season.competition.is_open]
    if seen is not None and seen != {pk: current[pk] for pk in involved}:
        raise NumbersChanged


def _lock(*players: Player) -> dict[int, int]:
    """Lock the players and every competition, and return the competitions' revisions.

    Otherwise a first match in any competition could be recorded for a player who has just become an alias.
    """
    try:
        for player in sorted(players, key=lambda each: each.pk):
            player.refresh_from_db(from_queryset=Player.objects.select_for_update(no_key=True))
    except Player.DoesNotExist:
        raise Refused(_("One of these players no longer exists.")) from None
    return lock_in_order(Competition.objects.all())


def _settle(giver: Player, taker: Player, account: int | None) -> None:
    if account and giver.user_id == account:
        giver.user_id, taker.user_id = None, account
        taker.vouched_everywhere, taker.vouched_by_id = giver.vouched_everywhere, giver.vouched_by_id
    for player in giver, taker:
        player.save(update_fields=["alias_of", "user", *VOUCHING])
    for player in giver, taker:
        refresh_listings(player)


def _check_players(duplicate: Player, survivor: Player) -> None:
    if duplicate.pk == survivor.pk:
        raise Refused(_("Those are the same already."))
    for player in duplicate, survivor:
        if player.alias_of:
            names = {"name": player, "other": player.alias_of}
            raise Refused(_("%(name)s has been merged into %(other)s already.") % names)
    if duplicate.is_team != survivor.is_team:
        raise Refused(_("A player and a team cannot be merged."))
    if duplicate.has_account and survivor.has_account:
        raise Refused(_("Both have an account, and a player can have only one. Take one of them off its player first."))


def _check_histories(duplicate: Player, survivor: Player) -> None:
    names = {"one": duplicate, "other": survivor}
    if match := shared_event(duplicate, survivor):
        raise Refused(
            _(
                "%(one)s and %(other)s are both in match %(id)s of %(day)s in %(season)s, so they cannot be merged. "
                "If it has a wrong name, correct it first. A void match has to be restored for that."
            )
            % {**names, "id": match.pk, "day": date_format(match.played_on), "season": match.competition}
        )
    finished = competitions_of(duplicate).filter(status=Competition.Status.FINISHED)
    if season := finished.filter(pk__in=competitions_of(survivor).values("pk")).first():
        raise Refused(
            _("%(one)s and %(other)s are both in %(season)s, which is finished. Reopen it to merge them.")
            % {**names, "season": season}
        )
    if entry := duplicate.entries.filter(competition__in=survivor.entries.values("competition")).first():
        raise Refused(
            _("%(one)s and %(other)s are both entered in %(season)s. Remove one of them from it first.")
            % {**names, "season": entry.competition}
        )


def _is_whole(season: Handover) -> bool:
    """Whether exactly the giver's whole record in the season is moving, so that relabelling it changes no number."""
    theirs = {"competition": season.competition, "player": season.giver}
    start = StartingRating.objects.filter(**theirs).values_list("rating", flat=True).first()
    whole_start = {} if start is None else {season.giver.pk: None, season.taker.pk: start}
    return season.starts == whole_start and season.giver.participations.filter(**theirs).count() == len(season.events)
