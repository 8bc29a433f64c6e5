"""What leagues and knockouts add to the core."""

from league.core import hooks
from league.core.models import Competition
from league.core.services.audit import Actor
from league.core.services.entrants import entry_list
from league.tournaments.services import field, upkeep, validation, voids
from league.tournaments.services.entry_list import field_of

entry_list.register(field_of)
hooks.fixture_for.register(validation.fixture_for)
hooks.planned_start.register(validation.planned_start)
hooks.check_match.register(validation.check_match)
hooks.check_new_rules.register(validation.check_new_rules)
hooks.check_restorable.register(voids.check_restorable)
hooks.before_restoring.register(voids.give_fixtures_back)
hooks.before_events_change.register(upkeep.subtract_from_totals)
hooks.after_events_change.register(upkeep.add_to_totals)
hooks.replay_requested.register(upkeep.recount_totals)
hooks.before_write_ends.register(upkeep.reconcile)
hooks.visibility_changed.register(upkeep.refresh_other_stages)


@hooks.obstacles_to_finishing.register
def unplayed_matches(competition: Competition, *, hands_on: bool) -> list[str]:
    return field.unfinished_business(competition) if competition.is_tournament else []


@hooks.before_finishing.register
def archive_places(competition: Competition, *, is_news: bool) -> None:
    if competition.is_tournament:
        field.archive_places(competition)


@hooks.after_next_season_opens.register
def inherit_field(season: Competition, successor: Competition, actor: Actor) -> None:
    field.inherit_field(successor, season, actor)
