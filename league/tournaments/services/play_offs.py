"""A knockout that follows on from a league."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core.models import Competition
from league.core.queries.admissions import admitted
from league.core.services import audit
from league.core.services.competitions import PEOPLE, create_competition
from league.core.services.links import pass_counting_on
from league.core.services.locks import between_writes, locked
from league.core.services.voids import void_matches
from league.infra.text import Phrase
from league.tournaments.models import PlayOff, Ruling
from league.tournaments.queries.qualifiers import Drift, Seeding, drift_of, seed_from
from league.tournaments.queries.state import Tournament
from league.tournaments.services.field import decline, enter_field, replace_entrants
from league.tournaments.services.upkeep import refresh_other_stages
from ratings.errors import Refused

INHERITED = ("discipline", "visibility", "confirmation", "confirm_hours", "contest_days")


def require_results(source: Competition) -> None:
    if source.mode != Competition.Mode.LEAGUE or not source.match_count:
        raise Refused(_("Play-offs follow a league that has results."))


def require_no_play_offs(source: Competition) -> None:
    if PlayOff.objects.filter(source=source, bracket__mode=Competition.Mode.KNOCKOUT).exists():
        raise Refused(_("%(name)s has play-offs already.") % {"name": source})


def hold_play_offs(source: Competition, bracket: Competition, count: int, actor: audit.Actor) -> Seeding:
    """Save `bracket` as a draft, run like `source` and by the same people, and enter the best `count`."""
    with between_writes(source):
        require_no_play_offs(source)
        return _create_play_offs(source, bracket, count, actor)


def _create_play_offs(source: Competition, bracket: Competition, count: int, actor: audit.Actor) -> Seeding:
    seeding = seed_from(source, count=count)
    for name in INHERITED:
        setattr(bracket, name, getattr(source, name))
    create_competition(bracket, actor)
    pass_counting_on(source, bracket)
    for name in PEOPLE:
        getattr(bracket, name).add(*getattr(source, name).all())
    if not source.is_public:
        # Those who do not go through are not its entrants, and would lose sight of how it ends.
        bracket.guests.add(*admitted(source).values_list("user", flat=True))
    return enter_field(bracket, [], lambda _named: seeding, actor)


def consequences(drift: Drift) -> str:
    """A fingerprint of everything that reseeding would do, to check that only what was shown is done."""
    return f"{drift.digest}:{drift.undone()}"


def follow_source(play_off: PlayOff, seen: str, actor: audit.Actor) -> None:
    """Seed the knockout again. Results between entrants who still meet in the same place stand."""
    with locked(play_off.bracket) as bracket:
        drift = _drift_as_seen(play_off, seen)
        if undone := drift.undone():
            void_matches(
                bracket, undone, actor, Phrase(gettext_noop("Undone by a change in the qualifying competition."))
            )
        bracket.rulings.filter(player__in=drift.leaving).delete()
        bracket.rulings.filter(kind__in=(Ruling.Kind.REPLACED, Ruling.Kind.STAND_IN)).delete()
        replace_entrants(bracket, drift.field, 0 if Tournament(bracket).is_drawn else None, actor)
    refresh_other_stages(play_off.bracket)


def keep_play_offs(play_off: PlayOff, seen: str) -> None:
    with between_writes(play_off.bracket):
        decline(_drift_as_seen(play_off, seen))


def _drift_as_seen(play_off: PlayOff, seen: str) -> Drift:
    play_off.source.refresh_from_db()
    drift = drift_of(play_off)
    if drift is None or consequences(drift) != seen:
        raise Refused(_("A result changed while you were looking, so nothing has been saved. Look again."))
    return drift
