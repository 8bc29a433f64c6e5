"""What leagues and knockouts add to the core."""

from datetime import datetime

from django.db.models import Case, Exists, F, When
from django.db.models.expressions import Combinable

from league.core import hooks
from league.core.models import Competition, Match
from league.core.services.audit import Actor
from league.tournaments.queries.open_fixtures import rulings_that_forfeit
from league.tournaments.services import boxes, field, fixtures, upkeep, validation, voids
from league.tournaments.services.entry_list import field_of

hooks.entry_list.register(field_of)
hooks.fixture_for.register(validation.fixture_for)
hooks.check_match.register(validation.check_match)
hooks.check_new_rules.register(validation.check_new_rules)
hooks.check_restorable.register(voids.check_restorable)
hooks.before_restoring.register(voids.give_fixtures_back)
hooks.before_events_change.register(upkeep.subtract_from_totals)
hooks.after_events_change.register(upkeep.add_to_totals)
hooks.replay_requested.register(upkeep.recount_totals)
hooks.before_write_ends.register(upkeep.reconcile)
hooks.visibility_changed.register(upkeep.refresh_other_stages)


@hooks.plan_facts.register
def fixture_plans() -> dict[str, Combinable]:
    is_forfeited = Exists(rulings_that_forfeit())
    return {
        "starts_at": F("fixture__starts_at"),
        "court": F("fixture__court"),
        "is_off": Case(When(is_forfeited, then=True)),
    }


@hooks.set_start.register
def time_fixture(match: Match, starts_at: datetime | None, actor: Actor) -> bool:
    if match.competition.is_tournament:
        fixtures.schedule_fixtures(match.competition, {match.pk: starts_at}, actor)
    return match.competition.is_tournament


@hooks.obstacles_to_finishing.register
def unplayed_matches(competition: Competition, *, hands_on: bool) -> list[str]:
    return field.unfinished_business(competition) if competition.is_tournament else []


@hooks.before_finishing.register
def archive_places(competition: Competition, *, is_news: bool) -> None:
    if competition.is_tournament:
        field.archive_places(competition)


@hooks.after_next_season_opens.register
def inherit_field(season: Competition, successor: Competition, actor: Actor) -> None:
    boxes.start_period(successor, season, actor)
