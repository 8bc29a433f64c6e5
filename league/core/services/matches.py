"""Recording and correcting matches. Each change has a `propose_…` twin that checks it and saves nothing."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core import hooks
from league.core.models import Competition, Event, Match, Player, ScoreDoubt
from league.core.models.event import Transition
from league.core.queries.calendar import day_of, default_time
from league.core.queries.competitions import offered_outcomes, pick_outcome
from league.core.queries.previews import Change
from league.core.queries.results import Listed, as_listed, result_in_words
from league.core.queries.states import Lineup, lineup_at
from league.core.rules.scores import tidy_side
from league.core.services import audit, history
from league.core.services.fixtures import fixture_for, keeping_known, time_played
from league.core.services.locks import between_writes, locked, require_open
from league.core.services.validation import check_entrants, check_result, check_time, clean_reason
from league.infra.batches import batches
from ratings.errors import Outdated, Refused
from ratings.events import Side, Statistics, check_statistics, players_of

AS_RATED = "_as_rated"


@dataclass(frozen=True)
class Result:
    sides: Sequence[Side]
    played_at: datetime | None = None
    """`None` is now or, in an edit, as it was."""
    outcome: int | str | None = None
    """An outcome type's id or name. `None` is the default or, in an edit, as it was."""
    statistics: Mapping[int, Statistics] = field(default_factory=dict)
    is_score_checked: bool = False
    """The sender was told that the score contradicts the places, and stood by both."""
    fixture: int | None = None
    """The scheduled match that the sender was shown. The result is refused rather than given to any other."""
    swaps_sides: bool = False
    """The other side was really at home, or had White."""


def propose_match(competition: Competition, result: Result) -> Change:
    match = _fixture(competition, result) or Match(competition=competition)
    match, lineup = _checked(competition, match, result)
    return Change(competition, [match, *history.freezes_before(competition, lineup, match.at)])


def record_match(
    competition: Competition, result: Result, actor: audit.Actor, status: str = Event.Status.FINAL
) -> Match:
    """Store a new match. If its sides have a fixture, this becomes that fixture's result."""
    transition = Transition.REPORT if status == Event.Status.REPORTED else Transition.RECORD
    with locked(competition) as competition:
        if fixture := _fixture(competition, result):
            return edit_match(fixture, result, actor, transition=transition)
        match, lineup = _checked(competition, Match(competition=competition, status=status), result)
        if entries := history.store(competition, match, gettext_noop("Backdated match"), lineup=lineup):
            vars(match)[AS_RATED] = as_listed(competition, copy(match), lineup.players, entries)
        history.note_doubts(competition, [] if result.is_score_checked else [match])
        audit.log(actor, "match.recorded", competition, event=match, after=audit.facts(match))
        hooks.matches_changed(competition, transition, [(None, match)], actor)
    return match


def just_rated(match: Event) -> Listed | None:
    """What `record_match` stored and rated on the spot, so that the reply to its request need not read it again."""
    rated: Listed | None = vars(match).pop(AS_RATED, None)
    return rated


def propose_edit(match: Match, result: Result, transition: Transition | None = None) -> Change:
    edited, lineup = _checked(match.competition, copy(match), result, transition)
    return Change(match.competition, [edited, *history.freezes_before(match.competition, lineup, edited.at)])


def edit_match(
    match: Match,
    result: Result,
    actor: audit.Actor,
    reason: str = "",
    transition: Transition | None = None,
    action: str = "",
) -> Match:
    """By default this records a scheduled match's result, and corrects any other. `action` is for the change log."""
    with locked(match.competition) as competition:
        was = reloaded(match)
        transition = transition or _usual_transition(was)
        edited, lineup = _checked(competition, copy(was), result, transition)
        before, after = audit.facts(was), audit.facts(edited)
        action = action or ("match.recorded" if was.is_scheduled else "match.edited")
        if result.is_score_checked or was.sides != edited.sides:
            _drop_doubts([edited.pk])
            history.note_doubts(competition, [] if result.is_score_checked else [edited])
        if before != after:
            history.store(competition, edited, gettext_noop("Corrected match"), was, lineup)
            audit.log(actor, action, competition, event=edited, before=before, after=after, reason=clean_reason(reason))
            hooks.matches_changed(competition, transition, [(was, edited)], actor)
    return edited


def forfeit_match(match: Match, loser: int, reason: str) -> Match:
    """Give one side of a scheduled match a loss. It is rated like any other, or leaving would be a way to avoid one."""
    sides = [side._replace(place=1 + (index == loser)) for index, side in enumerate(match.sides)]
    try:
        match.competition.ruleset.engine.check(sides)
    except Refused:
        # Some rules need a score, and this is the least that wins.
        lowest_wins = match.competition.ruleset.scoring.lowest_wins
        sides = [side._replace(score=side.place - 1 if lowest_wins else 2 - side.place) for side in sides]
    return edit_match(match, Result(sides), None, reason, Transition.FORFEIT, "match.forfeited")


def reloaded(match: Match) -> Match:
    """Read the match again. Hold its competition's lock, or it may change straight afterwards."""
    try:
        return Match.objects.get(pk=match.pk)
    except Match.DoesNotExist:
        raise Refused(_("That match has been removed.")) from None


def _fixture(competition: Competition, result: Result) -> Match | None:
    fixture = fixture_for(competition, result.sides)
    if result.fixture is None or result.fixture == (fixture and fixture.pk):
        return fixture
    shown = Match.objects.filter(competition=competition, pk=result.fixture).first()
    if shown and shown.is_scheduled and {*shown.player_ids} == {*players_of(result.sides)}:
        return shown
    if shown is None or shown.is_scheduled or shown.is_void:
        raise Outdated(_("That fixture is no longer waiting for this result. Nothing has been saved."))
    words = result_in_words(shown.sides, Player.objects.in_bulk(shown.player_ids), competition.ruleset.scoring)
    raise Outdated(_("That fixture has a result already: %(result)s. Nothing has been saved.") % {"result": words})


def _usual_transition(match: Match) -> Transition:
    return Transition.RECORD if match.is_scheduled else Transition.CORRECT


def _checked(
    competition: Competition, match: Match, result: Result, transition: Transition | None = None
) -> tuple[Match, Lineup]:
    require_open(competition)
    if match.is_void:
        raise Refused(_("This match is void. Restore it first, and then correct it."))
    match.competition = competition
    was, is_fixture = copy(match) if match.pk else None, match.is_scheduled and bool(match.pk)
    if result.played_at or is_fixture or not match.pk:
        moment = result.played_at or (time_played(match) if is_fixture else default_time(competition))
        check_time(competition, moment)
        if moment != match.at:
            match.at, match.day = moment, day_of(moment)

    match.sides = tuple(map(tidy_side, result.sides))
    # An archived outcome type stays valid for the matches that already have it.
    kept = [competition.ruleset.outcome(match.outcome_id)] if match.outcome_id and not is_fixture else []
    outcome = pick_outcome(kept + [each for each in offered_outcomes(competition) if each not in kept], result.outcome)
    match.outcome_id = outcome.id

    check_result(competition, match.sides, outcome.name)
    check_statistics(match.sides, result.statistics)
    stored = match.statistics if is_fixture else None
    known = {player: each for player, each in (stored or {}).items() if player in match.player_ids}
    match.statistics = keeping_known(known, result.statistics) or None

    lineup = lineup_at(competition, match.player_ids, match.at, match.pk)
    check_entrants(competition, match.player_ids, lineup.players)
    hooks.check_match(match, was)
    if result.swaps_sides:
        match.sides = match.sides[::-1]
    if was:
        match.move(transition or _usual_transition(was))
    return match, lineup


def accept_scores(competition: Competition, match_ids: Collection[int], actor: audit.Actor) -> None:
    with between_writes(competition):
        _drop_doubts(match_ids)
        audit.log(actor, "scores.accepted", competition, after={"matches": len(match_ids)})


def _drop_doubts(match_ids: Collection[int]) -> None:
    for batch in batches(list(match_ids)):
        ScoreDoubt.objects.filter(event__in=batch).delete()
