"""Creating a competition, and changing its options and tiers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Event, Match, Player
from league.core.queries.admissions import admitted, in_doubt
from league.core.queries.standings import Standings
from league.core.services import audit
from league.core.services.disciplines import save_discipline
from league.core.services.links import check_counts_for, log_counting
from league.core.services.locks import locked, require_rated, require_unfinished
from league.core.services.starting_ratings import changes_from_options, recarry
from league.core.services.validation import clean_tiers, validate
from ratings.errors import Refused
from ratings.tiers import Tier, tiers_from_population

FIXED_AT_OPENING = frozenset({"discipline", "mode"})
# These options control only how a competition is presented and who sees it, so they can change after it has finished.
FREE_AFTER_FINISHING = frozenset({"name", "slug", "description", "visibility", "organisers", "guests"})
PEOPLE = frozenset({"organisers", "guests"})


@transaction.atomic
def create_competition(competition: Competition, actor: audit.Actor) -> Competition:
    """Save a draft, and its discipline if that is new. Its `ruleset` comes from `Ruleset.choose`."""
    if competition.discipline.pk is None:
        competition.discipline = save_discipline(competition.discipline, actor)
    _check(competition)
    if competition.counts_for:
        check_counts_for(competition, competition.counts_for, actor)
    competition.save()
    if actor and not actor.is_superuser:
        competition.organisers.add(actor)
    audit.log(actor, "competition.created", competition, after=competition.ruleset)
    if competition.counts_for:
        log_counting(competition, actor)
    return competition


def change_options(competition: Competition, options: Mapping[str, Any], actor: audit.Actor) -> None:
    """Set editable fields by name. An open season's carried ratings follow those that concern them."""
    with locked(competition) as competition:
        former_share = competition.share_carried
        current = {
            name: set(getattr(competition, name).all()) if name in PEOPLE else getattr(competition, name)
            for name in options
        }
        changed = {
            name: value for name, value in options.items() if current[name] != (set(value) if name in PEOPLE else value)
        }
        if changed.keys() - FREE_AFTER_FINISHING:
            require_unfinished(competition)
        if changed.keys() & FIXED_AT_OPENING and competition.is_open:
            raise Refused(_("The discipline and the kind of competition are fixed once it is open."))
        with keeping_access([competition] if "organisers" in changed else [], in_doubt()):
            for name, value in changed.items():
                if name in PEOPLE:
                    getattr(competition, name).set(value)
                else:
                    setattr(competition, name, value)
        _check(competition)
        if changed.keys() & {"starts_on", "ends_on"}:
            _check_dates(competition)
        if (starts := changes_from_options(competition, changed)) is not None:
            recarry(competition, starts, former_share, actor)
        if changed:
            before, after = ({name: _loggable(name, each[name]) for name in changed} for each in (current, changed))
            audit.log(actor, "competition.changed", competition, before=before, after=after)
    if "visibility" in changed:
        hooks.visibility_changed(competition)


def set_tiers(competition: Competition, tiers: Sequence[Tier], actor: audit.Actor) -> None:
    require_rated(competition)
    tiers = clean_tiers(tiers)
    with locked(competition) as competition:
        require_unfinished(competition)
        audit.log(actor, "tiers.set", competition, before=competition.tiers, after=tiers)
        competition.tiers = tuple(tiers)


def fitted_tiers(competition: Competition) -> tuple[Tier, ...]:
    return tiers_from_population(competition.tiers, [row.rating for row in Standings(competition)])


def _check(competition: Competition) -> None:
    validate(competition)
    if competition.mode != competition.ruleset.mode:
        raise Refused(_("The kind of competition is chosen together with its rules."))
    if competition.carry_over and competition.is_rated and not competition.ruleset.engine.can_carry_over:
        raise Refused(_("This rating system starts everyone afresh, so it has no carry-over."))


def _check_dates(competition: Competition) -> None:
    played = Match.objects.filter(competition=competition, status__in=[*Event.COUNTED, *Event.UNSETTLED]).order_by("at")
    for match in filter(None, (played.first(), played.last())):
        if (
            not (competition.starts_on or match.played_on)
            <= match.played_on
            <= (competition.ends_on or match.played_on)
        ):
            raise Refused(
                _("Match %(id)s was played on %(day)s, outside these dates.")
                % {"id": match.pk, "day": date_format(match.played_on)}
            )


def _loggable(name: str, value: Any) -> object:
    return sorted(user.pk for user in value) if name in PEOPLE else value


@contextmanager
def keeping_access(competitions: Iterable[Competition], players: QuerySet[Player]) -> Iterator[None]:
    """Invite any of these players who would lose access to a competition through a change made in the block.

    Public competitions count too, because they may become private later.
    """

    def accounts(competition: Competition) -> set[int]:
        return set(admitted(competition).filter(pk__in=players.values("pk")).values_list("user", flat=True))

    before = {competition: accounts(competition) for competition in competitions}
    yield
    for competition, were_in in before.items():
        guests = set(competition.guests.values_list("pk", flat=True))
        if shut_out := were_in - accounts(competition) - guests:
            competition.guests.add(*shut_out)
            was, now = ({"guests": sorted(each)} for each in (guests, guests | shut_out))
            audit.log(None, "competition.changed", competition, before=was, after=now)
