"""The season that follows, and all that it inherits."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from league.models import Competition
from league.queries.queues.finding import can_have_queues
from league.services import audit
from league.services.competitions import PEOPLE, create_competition
from league.services.disciplines import save_discipline
from league.services.fair_play.succession import carry_fair_play_over, hand_fair_play_back
from league.services.locking import locked
from league.services.options import apply_options, apply_points, plain_options
from league.services.queues.seasons import close_queues, hand_queues_on
from league.services.seasons.finishing import finish_competition
from league.services.seasons.opening import name_from, open_competition
from league.services.tournaments.finishing import inherit_field
from league.services.view_links import pass_view_link_on
from league.services.webhooks.managing import carry_webhooks_over
from ratings.errors import Refused

NOT_INHERITED = frozenset({"name", "slug", "starts_on", "ends_on", "rolls_over"})


def require_no_successor(competition: Competition) -> None:
    if competition.successors.exists():
        raise Refused(_("The season after %(name)s has been started already.") % {"name": competition})


def next_season(competition: Competition, slug: str, options: Mapping[str, str], actor: audit.Actor) -> Competition:
    """Finish a season, unless it is finished already, and open its successor with the same settings."""
    with locked(competition) as competition:
        require_no_successor(competition)
        if not competition.is_finished:
            finish_competition(competition, actor, hands_on=True)
        competition.save()
        inherited = {name: getattr(competition, name) for name in plain_options().keys() - NOT_INHERITED}
        rules = competition.ruleset
        successor = Competition(
            **inherited,
            slug=slug,
            name=name_from(slug),
            discipline=competition.discipline,
            ruleset=rules.with_usual_decay_limit() if competition.lacks_decay_limit else rules,
            keeps_unlimited_decay=competition.keeps_unlimited_decay,
            predecessor=competition,
        )
        apply_options(successor, options)
        if "carry_over" not in options and not successor.ruleset.engine.can_carry_over:
            successor.carry_over = None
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
        pass_view_link_on(competition, successor)
        successor.save(update_fields=["view_token"])
        for name in PEOPLE:
            getattr(successor, name).add(*getattr(competition, name).all())
        carry_webhooks_over(competition, successor)
        carry_fair_play_over(competition, successor)
        open_competition(successor, actor)
        hand_queues_on(competition, successor)
        inherit_field(successor, competition, actor)
    return successor


def hand_back(season: Competition, last: Competition) -> None:
    """Return what moved on to a season that is about to be deleted. Needs the locks of both."""
    season.predecessor = None
    season.save(update_fields=["predecessor"])
    twin = last.successors.last()
    if not twin:
        season.successors.update(predecessor=last)
    with locked(twin or last) as heir:
        if not heir.report_token:
            heir.report_token, season.report_token = season.report_token, ""
        if can_have_queues(heir):
            close_queues(season)
            season.queues.update(competition=heir)
        hand_fair_play_back(season, heir)
