"""Which of a competition's matches count for a ladder, and in which of its seasons.

A match is stored once, in its own competition: the *source*. The season that rates it holds a *link*, an event derived
from the match, so the fold, the ledger and the standings treat it like any other. A link is not a `Match`: nothing can
edit, void or list it by accident. Only `services/links.py` writes one.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from datetime import datetime
from itertools import zip_longest
from types import MappingProxyType
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Match
from league.core.queries.calendar import day_of
from league.core.queries.competitions import earlier_seasons
from league.core.rules.names import name_key
from league.core.rules.results import Outcome, is_double_forfeit
from league.core.rules.ruleset import Ruleset
from league.infra.batches import batches
from league.infra.db.prepared import prepared
from ratings.errors import Refused

Sources = Mapping[int, Competition]
"""By id, the competitions whose matches a reader may see in a ladder."""
NO_SOURCES: Sources = MappingProxyType({})


class Relink(NamedTuple):
    """A link as it is stored, if it is, and as it should be. One that should go has the status `REMOVED`."""

    was: Event | None
    link: Event


class SeasonIds(NamedTuple):
    run: list[int]
    """The ladder that a competition counts for, and then its later seasons."""
    earlier: list[int]
    """The seasons before that ladder. A match that one of them has rated is not rated again."""
    holding: list[int]
    """The seasons that hold links to its matches. A finished one keeps them, whatever it counts for now."""

    @classmethod
    def of(cls, source: Competition) -> "SeasonIds":
        rows = _joined_ladders()
        successors = {predecessor: pk for pk, predecessor, _counts in rows}
        predecessors = {pk: predecessor for pk, predecessor, _counts in rows}
        run, earlier = (_follow(source.counts_for_id, steps) for steps in (successors, predecessors))
        return cls(run, earlier[1:], [pk for pk, _predecessor, counts in rows if source.pk in counts])

    @property
    def all(self) -> set[int]:
        return {*self.run, *self.holding}


@prepared
def _joined_ladders() -> QuerySet[Competition, Any]:
    ladders = Competition.objects.filter(~Q(predecessor=None) | ~Q(linked_counts={}), mode=Competition.Mode.RANKED)
    return ladders.order_by("-pk").values_list("pk", "predecessor", "linked_counts")


@prepared
def _seasons(ids: Collection[int]) -> QuerySet[Competition]:
    return Competition.objects.select_related("owed").filter(pk__in=ids)


@prepared
def _matches(ids: Collection[int]) -> QuerySet[Match]:
    return Match.objects.filter(pk__in=ids)


@prepared
def _links_to(matches: Collection[int]) -> QuerySet[Event]:
    return Event.objects.exclude(status=Event.Status.REMOVED).filter(origin__in=matches)


def _follow(first: int | None, steps: Mapping[Any, int | None]) -> list[int]:
    found = []
    while first:
        found.append(first)
        first = steps.get(first)
    return found


class Links:
    """Compares a source's matches with their links."""

    def __init__(self, source: Competition, *known: Competition, ids: SeasonIds | None = None) -> None:
        """`known` seasons stand in for their stored selves."""
        ids = ids or SeasonIds.of(source)
        found = {each.pk: each for each in (*_seasons(ids.all), *known)}
        self.source = source
        self.seasons = {pk: found[pk] for pk in sorted(ids.all) if pk in found}
        self.run = [found[pk] for pk in ids.run if pk in found]
        self.lineage = {*ids.earlier, *ids.run}

    def season_at(self, moment: datetime) -> Competition | None:
        """The first season that had not ended by then, if it had begun."""
        day = day_of(moment)
        for season, following in zip_longest(self.run, self.run[1:]):
            is_replaced = following and following.took_over_at and following.took_over_at < moment
            if not (is_replaced or (season.ends_on and season.ends_on.toordinal() < day)):
                return None if season.starts_on and day < season.starts_on.toordinal() else season
        return None

    def relinks(self, ids: Collection[int] | None = None, proposed: Sequence[Event] = ()) -> dict[int, list[Relink]]:
        """What is out of step, by season, for these matches or else for all. `proposed` ones stand in for the stored.

        A finished season gains and loses nothing. It is listed only if a match that it rated is no longer the same.
        """
        if not self.seasons:
            return {}
        if ids is None:
            played = Match.objects.filter(competition=self.source, status=Event.Status.FINAL)
            linked = Event.objects.exclude(status=Event.Status.REMOVED).filter(source=self.source.pk)
            ids = {*played.values_list("pk", flat=True), *filter(None, linked.values_list("origin", flat=True))}
        changed = {match.pk: match for match in proposed if match.pk}
        found: list[Relink] = []
        for batch in batches(sorted({*ids, *changed})):
            matches: dict[int, Event] = {**{each.pk: each for each in _matches(batch)}, **changed}
            links = defaultdict(list)
            for link in _links_to(batch):
                links[link.origin].append(link)
            found += (each for pk in batch for each in self._compare(matches.get(pk), links[pk]))
        found += (each for match in proposed if not match.pk for each in self._compare(match, []))
        by_season = defaultdict(list)
        for each in found:
            by_season[each.link.competition_id].append(each)
        return dict(sorted(by_season.items()))

    def why_not_counted(self, match: Event) -> str:
        """For a final match that has no link."""
        if not (season := self.season_at(match.at)):
            return _("It was not played during a season of the ladder.")
        try:
            self._link(match, season)
        except Refused as refusal:
            return str(refusal)
        return _("Its season of the ladder has finished. It will count if that season is reopened.")

    def _compare(self, match: Event | None, links: Sequence[Event]) -> Iterator[Relink]:
        home = self.season_at(match.at) if match else None
        held = [(was, self.seasons[was.competition_id]) for was in links]
        if any(was.counts and season.is_finished and season.pk in self.lineage for was, season in held):
            home = None
        for was, season in held:
            if season.is_finished and not was.counts:
                continue
            link = self._wanted(match, season) if season.is_finished or season == home else None
            if link:
                link.pk = was.pk
            else:
                # A void match stays in the ladder's lists, from which it can be restored.
                link = copy(was)
                link.status = Event.Status.VOID if match and match.is_void and season == home else Event.Status.REMOVED
            if _facts(link) != _facts(was):
                yield Relink(was, link)
        is_missing = home and home.is_open and all(each.competition_id != home.pk for each in links)
        if home and is_missing and (link := self._wanted(match, home)):
            yield Relink(None, link)

    def _wanted(self, match: Event | None, season: Competition) -> Event | None:
        try:
            return self._link(match, season) if match and match.is_final_match else None
        except Refused:
            return None

    def _link(self, match: Event, season: Competition) -> Event:
        """An unsaved link, or the reason why the season cannot rate this result."""
        own, rules = self.source.ruleset, season.next_rules
        played_as = own.outcome(match.outcome_id or 0)
        if played_as.is_forfeit or is_double_forfeit(match.sides):
            raise Refused(_("It was not played out."))
        check_alike(own, rules)
        outcome = _counterpart(played_as, rules)
        try:
            rules.engine.check(match.sides, rules.multipliers[outcome.id])
        except Refused as refusal:
            raise Refused(_("The ladder cannot rate it. %(why)s") % {"why": refusal}) from None
        return Event(
            competition_id=season.pk,
            kind=Event.Kind.LINK,
            reason="",
            at=match.at,
            day=match.day,
            sides=match.sides,
            statistics=match.statistics,
            outcome_id=outcome.id,
            origin=match.pk,
            source=self.source.pk,
        )


def _facts(link: Event) -> tuple[object, ...]:
    return link.status, link.at, link.day, tuple(link.sides), link.statistics or None, link.outcome_id


def _counterpart(outcome: Outcome, rules: Ruleset) -> Outcome:
    """The ladder's outcome type that says what a match is worth: the same, a namesake, or else an ordinary one."""
    key = name_key(outcome.name)
    return max(
        rules.outcomes,
        key=lambda each: (each.id == outcome.id, name_key(each.name) == key, each.counts, each.multiplier == 1),
    )


def check_alike(source: Ruleset, ladder: Ruleset) -> None:
    if source.entrants != ladder.entrants:
        raise Refused(_("One of the competition and the ladder is for teams, and the other for players."))
    if source.scoring.lowest_wins != ladder.scoring.lowest_wins:
        raise Refused(_("The lowest score wins in one of the competition and the ladder, and not in the other."))


def require_unfinished_seasons(links: Links, relinks: Mapping[int, Sequence[Relink]]) -> None:
    """The message does not name the season, which may be private."""
    for pk, changes in relinks.items():
        if links.seasons[pk].is_finished:
            message = _("Match %(id)s counted for a ladder's season that is finished. Reopen that season to change it.")
            raise Refused(message % {"id": changes[0].link.origin})


def ladder_of(competition: Competition) -> Competition | None:
    """The open ladder season that a match played now would count for. Check that the reader may see it."""
    season = Links(competition).season_at(timezone.now()) if competition.counts_for_id else None
    return season if season and season.is_open else None


def sources_of(season: Competition) -> QuerySet[Competition]:
    """The competitions that count for this season of a ladder, or did when it finished."""
    counting = Q(counts_for__in=[season, *earlier_seasons(season)])
    return Competition.objects.filter(counting | Q(pk__in=season.linked_counts)).order_by("pk")


def relinks_into(season: Competition) -> list[Relink]:
    """What is out of step in one season, going by the instance rather than by what is stored of it."""
    return [each for source in sources_of(season) for each in Links(source, season).relinks().get(season.pk, ())]


def shown_sources(ladder: Competition, visible: QuerySet[Competition]) -> Sources:
    """A ladder without links costs no query."""
    return visible.in_bulk(ladder.linked_counts) if ladder.linked_counts else {}


def shown_results(sources: Sources, path: str = "") -> Q:
    """A filter for a competition's own matches, and for its links to those of `sources`. `path` leads to the event."""
    own = Q(**{f"{path}kind": Event.Kind.MATCH})
    return own | Q(**{f"{path}source__in": list(sources)}) if sources else own


def hidden_count(ladder: Competition, sources: Sources) -> int:
    return sum(count for pk, count in ladder.linked_counts.items() if pk not in sources)


def event_numbered(competition: Competition, pk: int, sources: Sources) -> Event | None:
    """The competition's event of that id, or its link to the match of that id."""
    links = Event.objects.filter(origin=pk).exclude(status=Event.Status.REMOVED) if sources else ()
    link = next((each for each in links if each.competition_id == competition.pk and each.source in sources), None)
    return link or competition.events.filter(pk=pk).first()


class Counting(NamedTuple):
    """What a reader is told of the ladder that a competition counts for, or of what counts for a ladder."""

    ladder: Competition | None
    sources: list[Competition]
    hidden: int
    """The matches of a ladder that they may not see."""

    @classmethod
    def of(cls, competition: Competition, visible: QuerySet[Competition]) -> "Counting":
        sources = shown_sources(competition, visible)
        counted = [each for pk, each in sorted(sources.items()) if competition.linked_counts[pk]]
        return cls(shown_ladder(competition, visible), counted, hidden_count(competition, sources))


def shown_ladder(competition: Competition, visible: QuerySet[Competition]) -> Competition | None:
    """The latest season of the ladder that it counts for, among those that the reader may see."""
    run = SeasonIds.of(competition).run if competition.counts_for_id else ()
    return visible.filter(pk__in=run).order_by("pk").last() if run else None


def link_to(match: Event, among: QuerySet[Competition]) -> Event | None:
    """The link through which a match counts in one of these ladders, with its competition and ledger row."""
    counted = {each.competition_id: each for each in counted_links(match)}
    seen = counted and among.filter(pk__in=counted).order_by("pk").values_list("pk", flat=True).last()
    return counted[seen] if seen else None


def counted_links(match: Event) -> list[Event]:
    """In every ladder, whoever may see it. The newest ladder's is first."""
    return sorted((each for each in _rated_links(match.pk) if each.counts), key=lambda each: -each.competition_id)


@prepared
def _rated_links(match: int) -> QuerySet[Event]:
    return Event.objects.filter(origin=match).select_related("competition", "ledger")
