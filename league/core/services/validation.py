"""Checking rows before they are saved, and whether a competition can take an event."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Annotated

import msgspec
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import Model
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from league.core.models import Competition, Player
from league.core.queries.calendar import EARLIEST_DAY, day_of
from league.core.queries.permissions import Visitor, is_staff_of
from league.core.queries.two_factor import is_held_back
from league.core.rules.names import clean_name
from league.core.rules.results import is_double_forfeit
from league.core.rules.scores import check_scores
from league.infra.text import Phrase
from ratings.errors import NotAllowed, Refused
from ratings.events import Side
from ratings.tiers import Tier, check_tiers

# A client's clock may be a little ahead of ours.
CLOCK_SKEW = timedelta(minutes=5)
LATEST_YEAR = 2999
MAX_REASON_LENGTH = 2000

# For what a feature adds to a JSON export, where a player or a match is given by its position in the export's list.
Moment = Annotated[datetime, msgspec.Meta(tz=True)]
Position = Annotated[int, msgspec.Meta(ge=0)]


def validate(instance: Model) -> None:
    """`full_clean`, for callers that have no form to do it. Its name, if it has one, is made tidy first."""
    for field in instance._meta.fields:
        if field.name == "name" and (name := field.value_from_object(instance)):
            setattr(instance, field.attname, clean_name(name, field.max_length or len(name)))
    try:
        instance.full_clean()
    except ValidationError as error:
        problems = [
            message if name == NON_FIELD_ERRORS else f"{name}: {message}"
            for name, messages in error.message_dict.items()
            for message in messages
        ]
        raise Refused(" ".join(problems)) from None


def clean_tiers(tiers: Sequence[Tier]) -> tuple[Tier, ...]:
    check_tiers(tiers)
    return tuple(tier._replace(name=clean_name(tier.name)) for tier in tiers)


def check_time(competition: Competition, moment: datetime) -> None:
    if moment > timezone.now() + CLOCK_SKEW:
        raise Refused(_("That is in the future."))
    check_in_season(competition, moment)


def check_in_season(competition: Competition, moment: datetime) -> None:
    if moment.year < EARLIEST_DAY.year:
        raise Refused(_("The year %(year)s is too long ago.") % {"year": moment.year})
    if moment.year > LATEST_YEAR:
        raise Refused(_("The year %(year)s is too far ahead.") % {"year": moment.year})
    if competition.starts_on and day_of(moment) < competition.starts_on.toordinal():
        raise Refused(
            _("That is before the season's first day, %(day)s.") % {"day": date_format(competition.starts_on)}
        )
    if competition.ends_on and day_of(moment) > competition.ends_on.toordinal():
        raise Refused(_("That is after the season's last day, %(day)s.") % {"day": date_format(competition.ends_on)})


def check_result(competition: Competition, sides: Sequence[Side], outcome: str = "") -> None:
    """A result must also be valid under any rules that are waiting to be published.

    `outcome` is the name of its outcome type. One that moves nobody, such as a forfeit, needs no score.
    """
    ruleset = competition.ruleset
    named = ruleset.outcome_named(outcome)
    for rules in ruleset, competition.next_rules:
        check_scores(sides, rules.scoring, finished=named.is_played_out)
        rules.engine.check(sides, rules.multipliers.get(named.id, 1))
    if ruleset.is_rated and is_double_forfeit(sides):
        raise Refused(_("One side must come first, or both in a draw."))
    if ruleset.rates_teams and any(len(side.players) > 1 for side in sides):
        raise Refused(_("Each side is one team in this competition."))
    if not ruleset.is_rated and ruleset.kind_settings.is_one_against_one and any(side.players[1:] for side in sides):
        raise Refused(_("Each side is one player in this competition. For doubles, make one for teams."))


def check_entrants(competition: Competition, ids: Collection[int], found: Mapping[int, Player]) -> None:
    for pk in ids:
        player = found.get(pk)
        if player is None or player.alias_of_id:
            raise Refused(_("One of these players no longer exists. They may have been merged into another."))
        if player.is_team and not competition.ruleset.rates_teams:
            raise Refused(_("%(name)s is a team, and this competition is for players.") % {"name": player})
        if not player.is_team and competition.ruleset.rates_teams:
            raise Refused(_("%(name)s is a player, and this competition is for teams.") % {"name": player})


def clean_reason(reason: str, *, required: bool = False) -> str:
    if isinstance(reason, Phrase):
        return reason
    reason = reason.replace("\x00", "").strip()
    if required and not reason:
        raise Refused(_("Give a reason."))
    if len(reason) > MAX_REASON_LENGTH:
        raise Refused(_("A reason can have at most %(limit)s characters.") % {"limit": MAX_REASON_LENGTH})
    return reason


def require_staff(user: Visitor, competition: Competition) -> None:
    if not is_staff_of(user, competition):
        require_not_held_back(user)
        raise NotAllowed(_("Only this competition's organisers can do that."))


@contextmanager
def refusing_damaged_export(problem: str) -> Iterator[None]:
    """Read a feature's part of an export in here. A wrong type, position or value is refused with these words."""
    try:
        yield
    except (msgspec.ValidationError, IndexError, ValueError):
        raise Refused(_("The export is damaged: %(problem)s") % {"problem": problem}) from None


def require_not_held_back(user: Visitor | None) -> None:
    if user and is_held_back(user):
        raise NotAllowed(_("Organisers here must first set up two-factor sign-in, on their account page."))
