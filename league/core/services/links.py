"""Making a competition count for a ladder, and keeping the ladder's links in step. See `queries/links.py`.

Links are put right at the end of each write, in its transaction, so no way of changing a match can miss them. A write
to a ladder reads its sources without their locks. That is enough, because a source cannot commit without the ladder's.
"""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core import hooks
from league.core.models import Competition, Event
from league.core.queries.links import Links, Relink, SeasonIds, check_alike, require_unfinished_seasons, sources_of
from league.core.queries.permissions import managed_competitions
from league.core.queries.previews import Change
from league.core.queries.states import lineup_at
from league.core.services import audit, history
from league.core.services.locks import current_writes, lock_in_order, locked
from league.infra.db.reads import snapshot
from ratings.errors import NotAllowed, Refused

# With more than this, one recalculation is quicker than rating each on the spot.
MOST_RATED_SINGLY = 20
CAUSE = gettext_noop("A match of another competition")


def check_counts_for(competition: Competition, ladder: Competition | None, actor: audit.Actor) -> None:
    """Whether `ladder` can take the place of what the competition counts for, which is nothing if it is unsaved."""
    if competition.is_rated:
        raise Refused(_("counts_for is for leagues and knockouts. One ladder cannot count for another."))
    old = Links(competition).run if competition.pk else []
    new = Links(_counting_for(competition, ladder)).run
    # Ask this first, because the other refusals would describe a ladder that may be private.
    needed = {each.pk for each in (*old, *new) if each.is_open or each in (ladder, *old[-1:])}
    if actor and managed_competitions(actor).filter(pk__in=needed).count() < len(needed):
        raise NotAllowed(_("Only someone who organises both this competition and the ladder can change that."))
    if ladder is None:
        return
    if not ladder.is_rated:
        raise Refused(_("counts_for must name a ladder, and %(name)s is not one.") % {"name": ladder})
    if ladder.is_draft:
        raise Refused(_("%(name)s is still a draft. Open it first.") % {"name": ladder})
    if not (running := [each for each in new if each.is_open]):
        raise Refused(_("%(name)s is finished. Reopen it, or start its next season.") % {"name": ladder})
    check_alike(competition.rules, running[-1].next_rules)


def propose_counts_for(competition: Competition, ladder: Competition | None, actor: audit.Actor) -> Change:
    check_counts_for(competition, ladder, actor)
    return Change(competition, counting=_counting_for(competition, ladder))


class FirstLinks(NamedTuple):
    """The links of a competition that has none yet, made without the locks. They hold while their `basis` does."""

    basis: object
    relinks: dict[int, list[Relink]]


@snapshot()
def first_links(competition: Competition, ladder: Competition | None) -> FirstLinks | None:
    competition.refresh_from_db()
    links = Links(_counting_for(competition, ladder))
    if competition.counts_for_id or any(competition.pk in each.linked_counts for each in links.seasons.values()):
        return None
    return FirstLinks(_basis(links), links.relinks())


def _basis(links: Links) -> object:
    """All that links follow from. A ladder's revision would not do, since every result raises it."""
    source = links.source
    seasons = [
        (each.pk, _span(each), each.took_over_at, each.next_rules, source.pk in each.linked_counts)
        for each in links.seasons.values()
    ]
    return source.revision, source.ruleset, source.counts_for_id, seasons


def set_counts_for(
    competition: Competition, ladder: Competition | None, actor: audit.Actor, ready: FirstLinks | None = None
) -> None:
    """A finished competition can start or stop counting too, because none of its own numbers depend on it."""
    with locked(competition) as competition:
        if competition.counts_for == ladder:
            return
        check_counts_for(competition, ladder, actor)
        if competition.counts_for:
            _log(competition, "counting.stopped", "source.removed", actor)
        competition.counts_for = ladder
        if ladder:
            log_counting(competition, actor)
        if ready and ready.basis == _basis(links := _locked_links(competition)):
            _store_all(links, ready.relinks)
            # This spares the sweep at the end of the write.
            current_writes()[competition.pk].before.counts_for = ladder


def matches_to_relink(competition: Competition) -> int:
    """How many are compared with their links when its rules, dates or status change, or it is replayed."""
    if competition.is_rated:
        return sum(sources_of(competition).values_list("match_count", flat=True))
    return competition.match_count if competition.counts_for_id else 0


def log_counting(competition: Competition, actor: audit.Actor) -> None:
    _log(competition, "counting.started", "source.added", actor)


def pass_counting_on(competition: Competition, heir: Competition) -> None:
    """A next season or play-offs count for the same ladder. Its organisers agreed to that with the first."""
    if competition.counts_for_id and not heir.is_rated and heir.ruleset.entrants == competition.ruleset.entrants:
        heir.counts_for_id = competition.counts_for_id
        heir.save(update_fields=["counts_for"])


def _log(competition: Competition, own_action: str, ladder_action: str, actor: audit.Actor) -> None:
    """Neither entry names the other competition, which the readers of its log may not be allowed to see."""
    audit.log(actor, own_action, competition)
    for season in Links(competition).run:
        if season.is_open:
            audit.log(actor, ladder_action, season)


def _counting_for(competition: Competition, ladder: Competition | None) -> Competition:
    proposed = copy(competition)
    proposed.counts_for = ladder
    return proposed


@hooks.before_events_change.register
def _note_old_matches(competition: Competition, ids: Sequence[int]) -> None:
    """Even if it counts for nothing now, a finished season may have rated them."""
    if not competition.is_rated:
        current_writes()[competition.pk].events.update(ids)


@hooks.after_events_change.register
def _note_new_matches(competition: Competition, ids: Sequence[int]) -> None:
    if competition.counts_for_id:
        current_writes()[competition.pk].events.update(ids)


@hooks.before_write_ends.register
def _follow_write(competition: Competition) -> None:
    write = current_writes()[competition.pk]
    before = write.before
    # When a recalculation publishes new rules, the links have been following them since it was scheduled.
    has_new_rules = before.ruleset != competition.ruleset and not before.recalculating
    is_sweeping = write.is_sweeping or has_new_rules or before.counts_for_id != competition.counts_for_id
    if competition.is_rated:
        if competition.is_open and (is_sweeping or _span(before) != _span(competition)):
            _relink_ladder(competition)
    elif not competition.is_draft and (is_sweeping or write.events):
        _relink_source(competition, before, None if is_sweeping else write.events)


def _span(season: Competition) -> tuple[object, ...]:
    return season.status, season.starts_on, season.ends_on


def _relink_source(source: Competition, before: Competition, ids: Collection[int] | None) -> None:
    former = SeasonIds.of(before).run if before.counts_for_id != source.counts_for_id else []
    links = _locked_links(source, also=former)
    _store_all(links, links.relinks(ids))


def _store_all(links: Links, relinks: Mapping[int, Sequence[Relink]]) -> None:
    require_unfinished_seasons(links, relinks)
    for pk, changes in relinks.items():
        _store(links.seasons[pk], links.source, changes)


def _relink_ladder(season: Competition) -> None:
    """What a season gains or loses may belong to a later one. The earlier ones do not depend on it."""
    for source in sources_of(season):
        links = _locked_links(source, since=season)
        for pk, changes in links.relinks().items():
            is_later = pk > season.pk and {pk, season.pk} <= links.lineage
            if links.seasons[pk].is_open and (pk == season.pk or is_later):
                _store(links.seasons[pk], source, changes)


def _locked_links(source: Competition, since: Competition | None = None, also: Collection[int] = ()) -> Links:
    """Lock the seasons, the finished ones too, since one may be reopened or given a successor at any moment."""
    taken: set[int] = set()
    while True:
        ids = SeasonIds.of(source)
        wanted = {pk for pk in ids.run if pk > since.pk} if since else ids.all.union(also)
        if wanted <= taken:
            return Links(source, *(write.competition for write in current_writes().values()), ids=ids)
        lock_in_order(Competition.objects.filter(pk__in=wanted))
        taken |= wanted


def _store(season: Competition, source: Competition, relinks: Sequence[Relink]) -> None:
    gone = [link.pk for _was, link in relinks if link.status == Event.Status.REMOVED]
    kept = [(was, link) for was, link in relinks if link.status != Event.Status.REMOVED]
    with locked(season) as season:
        # Count first: a season's order takes account of links only once it is known to have some.
        gained = sum(link.counts - bool(was and was.counts) for was, link in relinks)
        season.match_count += gained
        season.linked_counts = {**season.linked_counts, source.pk: season.linked_counts.get(source.pk, 0) + gained}
        history.remove(season, gone, CAUSE)
        if len(kept) > MOST_RATED_SINGLY:
            history.store_together(season, kept, CAUSE)
        else:
            for was, link in kept:
                lineup = lineup_at(season, link.player_ids, link.at, link.number) if link.counts else None
                history.store(season, link, CAUSE, was, lineup)
        if gone and not season.events.filter(source=source.pk).exclude(status=Event.Status.REMOVED).exists():
            del season.linked_counts[source.pk]
