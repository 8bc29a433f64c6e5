"""The season that follows, and all that it inherits."""

from collections.abc import Mapping

from league.models import Competition
from league.queries.view_links import handed_down
from league.services import audit
from league.services.competitions import PEOPLE, create_competition
from league.services.disciplines import save_discipline
from league.services.fair_play.succession import carry_fair_play_over
from league.services.locking import locked
from league.services.options import apply_options, apply_points, plain_options
from league.services.queues.seasons import hand_queues_on
from league.services.seasons.finishing import finish_competition
from league.services.seasons.opening import name_from, open_competition
from league.services.tournaments.finishing import inherit_field
from league.services.webhooks.managing import carry_webhooks_over

NOT_INHERITED = frozenset({"name", "slug", "starts_on", "ends_on", "rolls_over"})


def next_season(competition: Competition, slug: str, options: Mapping[str, str], actor: audit.Actor) -> Competition:
    """Finish a season, unless it is finished already, and open its successor with the same settings."""
    with locked(competition) as competition:
        if not competition.is_finished:
            finish_competition(competition, actor, hands_on=True)
        competition.save()
        inherited = {name: getattr(competition, name) for name in plain_options().keys() - NOT_INHERITED}
        successor = Competition(
            **inherited,
            slug=slug,
            name=name_from(slug),
            discipline=competition.discipline,
            ruleset=competition.ruleset,
            predecessor=competition,
        )
        apply_options(successor, options)
        apply_points(successor.discipline, options, actor)
        if "team_mode" in options:
            save_discipline(successor.discipline, actor)
        if (
            successor.carries_over
            and not successor.carry_source
            and successor.ruleset.is_same_kind(competition.ruleset)
        ):
            successor.carry_source = competition
        successor.report_token, competition.report_token = competition.report_token, ""
        create_competition(successor, actor)
        successor.view_token = handed_down(competition.view_token, successor.pk)
        successor.save(update_fields=["view_token"])
        for name in PEOPLE:
            getattr(successor, name).add(*getattr(competition, name).all())
        carry_webhooks_over(competition, successor)
        carry_fair_play_over(competition, successor)
        open_competition(successor, actor)
        hand_queues_on(competition, successor)
        inherit_field(successor, competition, actor)
    return successor
