"""Changes to the list other than results: the starting order, joining, leaving, being moved and holidays."""

from collections.abc import Sequence
from datetime import date, timedelta

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.challenges.models import ListChange, Rung
from league.challenges.queries import (
    START,
    ChangeToList,
    holiday_days_left,
    involving,
    list_changes_of,
    notice_of,
    open_challenges,
)
from league.challenges.rules import YEAR
from league.challenges.services import rungs
from league.challenges.services.challenges import Agent, call_off, require_challenge_ladder
from league.core import hooks
from league.core.models import Competition, Event, Player
from league.core.queries.calendar import end_of
from league.core.queries.roster import players_named
from league.core.rules.names import name_key
from league.core.services import audit
from league.core.services.entrants import EntryList, enter, leave
from league.core.services.locks import locked, require_open, require_unfinished
from league.core.services.players import find_or_create_players, require_usable
from league.core.services.validation import check_entrants
from ratings.errors import Outdated, Refused

Kind = ListChange.Kind


class ChallengeList(EntryList):
    is_kept = True

    def players(self) -> list[int]:
        return list(self.competition.rungs.exclude(rank=None).order_by("rank").values_list("player", flat=True))

    def add(self, players: Sequence[Player], actor: audit.Actor) -> None:
        """Until anything has happened they extend the starting order, so that old results can still be entered."""
        kind = Kind.JOIN if has_begun(self.competition) else START
        _append(self.competition, [unsaved(each.pk, kind) for each in players], actor)

    def remove(self, players: Sequence[Player], actor: audit.Actor) -> None:
        _append(self.competition, [unsaved(each.pk, Kind.LEAVE) for each in players], actor)


def unsaved(player: int, kind: str, **details: object) -> ListChange:
    return ListChange(player_id=player, made_for=player, kind=kind, **{"at": timezone.now(), **details})


def has_begun(competition: Competition) -> bool:
    return bool(competition.match_count) or competition.list_changes.exclude(kind=START).exists()


def require_changeable(competition: Competition) -> None:
    require_challenge_ladder(competition)
    require_unfinished(competition)


def _append(competition: Competition, changes: Sequence[ListChange], actor: audit.Actor) -> None:
    now = timezone.now()
    for each in changes:
        each.competition, each.at = competition, now
    ListChange.objects.bulk_create(changes)
    # A result can be dated a few minutes ahead.
    if competition.events.filter(at__gt=now, status=Event.Status.FINAL).exists():
        rungs.rebuild(competition)
    else:
        rungs.follow(competition, list(map(notice_of, changes)))
    for each in changes:
        audit.log(actor, f"list.{each.kind}", competition, after=_facts(each))


def _facts(change: ListChange) -> dict[str, object]:
    until = change.until and timezone.localdate(change.until)
    facts = {"player": change.player_id, "place": change.place, "until": until}
    return {name: value for name, value in facts.items() if value}


def _rung_of(competition: Competition, player: Player) -> Rung:
    require_changeable(competition)
    if rung := competition.rungs.filter(player=player).exclude(rank=None).first():
        return rung
    raise Outdated(_("%(name)s is not in this list.") % {"name": player})


def _with(competition: Competition, change: ListChange) -> ChangeToList:
    return ChangeToList(competition, list_changes=[*list_changes_of(competition), change])


def _enrolled(competition: Competition, names: Sequence[str], actor: audit.Actor) -> list[Player]:
    require_usable(actor, names, teams=competition.ruleset.rates_teams)
    found = find_or_create_players(names, teams=competition.ruleset.rates_teams)
    return list(dict.fromkeys(found[name_key(name)] for name in names))


def propose_starting_order(competition: Competition, names: Sequence[str]) -> ChangeToList:
    """Those who are not on the roster yet hold their places under ids that nobody has."""
    require_changeable(competition)
    known = players_named(names, teams=competition.ruleset.rates_teams)
    ids = [known[key].pk if key in known else -index for index, key in enumerate(map(name_key, names), 1)]
    later = [each for each in list_changes_of(competition) if each.kind != START]
    return ChangeToList(competition, list_changes=[*(unsaved(pk, START) for pk in ids), *later])


def set_starting_order(competition: Competition, names: Sequence[str], actor: audit.Actor) -> None:
    """The list before anything happened, from the top. Unknown names are added to the roster."""
    with locked(competition) as competition:
        require_changeable(competition)
        players = _enrolled(competition, names, actor)
        check_entrants(competition, [each.pk for each in players], {each.pk: each for each in players})
        before, _by_model = competition.list_changes.filter(kind=START).delete()
        ListChange.objects.bulk_create(unsaved(each.pk, START, competition=competition) for each in players)
        rungs.rebuild(competition)
        audit.log(actor, "list.ordered", competition, before={"entrants": before}, after={"entrants": len(players)})
        hooks.entrants_changed(competition, actor)


def add_names(competition: Competition, names: Sequence[str], actor: audit.Actor) -> None:
    """They join at the bottom. Unknown names are added to the roster."""
    with locked(competition) as competition:
        require_changeable(competition)
        enter(competition, _enrolled(competition, names, actor), actor)
        hooks.entrants_changed(competition, actor)


def propose_leaving(competition: Competition, player: Player) -> ChangeToList:
    _rung_of(competition, player)
    return _with(competition, unsaved(player.pk, Kind.LEAVE))


def leave_list(competition: Competition, player: Player, agent: Agent) -> None:
    agent.require(player)
    with locked(competition) as competition:
        _rung_of(competition, player)
        leave(competition, [player], agent.user)
        hooks.entrants_changed(competition, agent.user)


def _placing(competition: Competition, player: Player, place: int) -> ListChange:
    rung, count = _rung_of(competition, player), competition.rungs.exclude(rank=None).count()
    if not 1 <= place <= count:
        raise Refused(_("The place must be from 1 to %(count)s.") % {"count": count})
    if place == rung.rank:
        raise Outdated(_("%(name)s is in that place already.") % {"name": player})
    return unsaved(player.pk, Kind.PLACE, place=place)


def propose_place(competition: Competition, player: Player, place: int) -> ChangeToList:
    return _with(competition, _placing(competition, player, place))


def set_place(competition: Competition, player: Player, place: int, actor: audit.Actor) -> None:
    with locked(competition) as competition:
        _append(competition, [_placing(competition, player, place)], actor)


def start_holiday(competition: Competition, player: Player, last_day: date, agent: Agent) -> None:
    """It starts now. An organiser can give more days than the player has left."""
    agent.require(player)
    with locked(competition) as competition:
        rung, today = _rung_of(competition, player), timezone.localdate()
        require_open(competition)
        if rung.away_until and rung.away_until > timezone.now():
            facts = {"name": player, "day": date_format(timezone.localdate(rung.away_until))}
            raise Outdated(_("%(name)s is on holiday already, until %(day)s.") % facts)
        if open_challenges(competition).filter(involving([player.pk])).exists():
            raise Refused(_("%(name)s has an open challenge, which has to end before a holiday.") % {"name": player})
        if not today <= last_day <= today + YEAR:
            raise Refused(_("The holiday's last day must be in the next 12 months."))
        left = holiday_days_left(competition, player.pk)
        if not agent.is_organiser and last_day >= today + timedelta(days=left):
            message = ngettext(
                "There is %(days)s day of holiday left. Ask an organiser for more.",
                "There are %(days)s days of holiday left. Ask an organiser for more.",
                left,
            )
            raise Refused(message % {"days": left})
        _append(competition, [unsaved(player.pk, Kind.HOLIDAY, until=end_of(last_day))], agent.user)


def end_holiday(competition: Competition, player: Player, agent: Agent) -> None:
    agent.require(player)
    with locked(competition) as competition:
        _rung_of(competition, player)
        now = timezone.now()
        if competition.list_changes.filter(player=player, until__gt=now).update(until=now):
            rungs.rebuild(competition)
            audit.log(agent.user, "list.holiday_ended", competition, after={"player": player.pk})


def propose_taking_back(change: ListChange) -> ChangeToList:
    competition = change.competition
    require_changeable(competition)
    return ChangeToList(competition, list_changes=[each for each in list_changes_of(competition) if each != change])


def take_back(change: ListChange, actor: audit.Actor) -> None:
    with locked(change.competition) as competition:
        require_changeable(competition)
        if not competition.list_changes.filter(pk=change.pk).delete()[0]:
            raise Outdated(_("That has been taken back already."))
        rungs.rebuild(competition)
        audit.log(actor, "list.taken_back", competition, before=_facts(change) | {"change": change.kind})
        hooks.entrants_changed(competition, actor)


def reconcile(competition: Competition) -> None:
    """End every write with the list up to date, and with no open challenge for anyone who is no longer in it."""
    rungs.refresh(competition)
    listed = competition.rungs.exclude(rank=None).values("player")
    for challenge in open_challenges(competition).exclude(challenger__in=listed, defender__in=listed):
        # A result that was reported before they left is settled first.
        if not challenge.has_result:
            call_off(challenge, None)


def inherit_list(successor: Competition, last: Competition) -> None:
    """The next season starts in the order in which the last one ended, and holidays run on."""
    final = last.rungs.exclude(rank=None).filter(player__retired=False).order_by("rank")
    now = timezone.now()
    with locked(successor) as successor:
        changes = [unsaved(each.player_id, START) for each in final]
        changes += [
            unsaved(each.player_id, Kind.HOLIDAY, until=each.away_until) for each in final.filter(away_until__gt=now)
        ]
        for each in changes:
            each.competition = successor
        ListChange.objects.bulk_create(changes)
        rungs.rebuild(successor)


def prepare_merge(duplicate: Player, survivor: Player) -> None:
    """Refuse a merge that would leave one player with two challenges, or silently take them out of a list."""
    theirs = {rung.competition_id: rung for rung in survivor.rungs.all()}
    for rung in duplicate.rungs.select_related("competition"):
        competition = rung.competition
        rungs.mark_stale(competition)
        if other := theirs.get(competition.pk):
            if obstacle := _obstacle_to_merging(competition, rung, other):
                raise Refused(obstacle % {"one": duplicate, "other": survivor, "season": competition})
            rung.delete()


def _obstacle_to_merging(competition: Competition, one: Rung, other: Rung) -> str:
    if competition.is_finished:
        return _("%(one)s and %(other)s are both in %(season)s, which is finished. Reopen it to merge them.")
    if all(open_challenges(competition).filter(involving([each.player_id])).exists() for each in (one, other)):
        return _("%(one)s and %(other)s both have an open challenge in %(season)s. Cancel one first.")
    if (one.rank is None) != (other.rank is None):
        return _("Only one of %(one)s and %(other)s has left %(season)s. Take that back first, or both would leave.")
    return ""
