"""What is still to be played, found without working out a table."""

from collections.abc import Collection

from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core.models import Competition, Event, Match, Participant
from league.core.queries.roster import plain_search
from league.tournaments.models import PlayOff, Ruling
from league.tournaments.rules.fixtures import format_of, is_drawn_by_round
from league.tournaments.rules.tables import LeagueSettings


def takes_only_fixtures(competition: Competition) -> bool:
    """Whether every result must belong to a fixture. A season of imported results has no draw, and needs none."""
    if not competition.ruleset.needs_a_draw:
        return False
    return not competition.match_count or competition.entrants.exclude(group=None).exists()


def rulings_that_forfeit() -> QuerySet[Ruling]:
    """For a subquery on a scheduled match: its players' withdrawals, and their absences from its round."""
    away = Q(kind__in=Ruling.WITHDRAWALS) | Q(kind=Ruling.Kind.ABSENT, number=OuterRef("fixture__round"))
    playing = Participant.objects.filter(event=OuterRef(OuterRef("pk"))).values("player")
    return Ruling.objects.filter(away, competition=OuterRef("competition"), player__in=playing)


def open_fixtures(competition: Competition, players: Collection[int] | None = None, typed: str = "") -> QuerySet[Match]:
    """Soonest first, without those that are forfeited: everyone's, or those of some players or of a name."""
    playing = Participant.objects.filter(event=OuterRef("pk"))
    found = Match.objects.filter(Event.pending(Event.Status.SCHEDULED), competition=competition)
    found = found.exclude(Exists(rulings_that_forfeit()))
    if players is not None:
        found = found.filter(Exists(playing.filter(player__in=players)))
    if typed:
        found = found.filter(Exists(playing.filter(player__plain_key__contains=plain_search(typed))))
    return found.order_by(F("fixture__starts_at").asc(nulls_last=True), "fixture__round", "pk")


def has_matches(competition: Competition) -> bool:
    """Whether it has any matches, played or still to be played."""
    pending = competition.events.filter(Event.pending(Event.Status.SCHEDULED, *Event.UNSETTLED))
    return bool(competition.match_count) or pending.exists()


def is_played_out(competition: Competition) -> bool:
    """Whether every match so far has a final result, or is forfeited by a withdrawal or an absence."""
    return not (
        open_fixtures(competition).exists() or competition.events.filter(Event.pending(*Event.UNSETTLED)).exists()
    )


def count_places(competition: Competition) -> int:
    """The size of the draw. A stand-in has someone else's place in it."""
    stand_ins = competition.rulings.filter(kind=Ruling.Kind.STAND_IN).values("player")
    return competition.entrants.exclude(player__in=stand_ins).count()


def latest_round(competition: Competition) -> int:
    return int(competition.fixtures.aggregate(latest=Max("round", default=0))["latest"])


def has_rounds_to_draw(competition: Competition) -> bool:
    rounds = _count_rounds(competition) if is_drawn_by_round(competition.ruleset) else 0
    return rounds > 0 and latest_round(competition) < rounds


def loose_ends(competition: Competition) -> list[str]:
    """What finishing a league now would leave unplayed."""
    if competition.mode != Competition.Mode.LEAGUE or not competition.is_open:
        return []
    found = []
    if has_rounds_to_draw(competition):
        rounds = _count_rounds(competition)
        if drawn := latest_round(competition):
            message = _("It has only reached round %(drawn)s of %(rounds)s. The other rounds will not be played.")
            found.append(message % {"drawn": drawn, "rounds": rounds})
    if count := open_fixtures(competition).count():
        message = ngettext(
            "%(count)s fixture has not been played, and will earn nothing.",
            "%(count)s fixtures have not been played, and will earn nothing.",
            count,
        )
        found.append(message % {"count": count})
    return found


def next_step(competition: Competition) -> str:
    """The admin page where the organisers carry on with an unfinished competition that needs a draw."""
    if own_page := format_of(competition.ruleset).admin_page:
        return own_page
    if not competition.match_count and not competition.fixtures.exists():
        return "draw" if competition.entrants.count() > 1 else "field"
    if not (takes_only_fixtures(competition) and is_played_out(competition)):
        return "results"
    if has_rounds_to_draw(competition):
        return "draw"
    if format_of(competition.ruleset).runs_in_periods and not competition.successors.exists():
        return "next_period"
    has_groups = competition.ruleset.applicable_settings.get("groups", 1) != 1
    return "play_offs" if has_groups and not PlayOff.objects.filter(source=competition).exists() else "finish"


def _count_rounds(competition: Competition) -> int:
    return LeagueSettings.of(competition.ruleset).format.count_rounds(count_places(competition))
