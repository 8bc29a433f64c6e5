"""The sign-up sheet, as pages and services read it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition, Player
from league.core.queries.calendar import day_of
from league.core.queries.links import ladder_of
from league.core.queries.permissions import selves_of, visible_competitions
from league.core.queries.states import lineup_at
from league.core.services.entrants import Intake, entry_list_of
from league.infra.deadlines import arrived_at
from league.sign_ups.models import Entry, SignUp
from league.sign_ups.rules import balanced_pairs

FIXED = (Intake.IF_APPROVED, Intake.CLOSED)


class Status(StrEnum):
    IN = "in"
    WAITING = "waiting"
    STANDING_IN = "standing_in"
    """On the waiting list and checked in, with the place of someone who has not come."""
    UNPAIRED = "unpaired"
    UNAPPROVED = "unapproved"
    LEFT_OUT = "left_out"
    """The draw was made without them."""
    WITHDRAWN = "withdrawn"
    REMOVED = "removed"


@dataclass(frozen=True)
class Visitor:
    """Whoever is signing up, or has come back to see their place."""

    user: User | None = None
    device: str = ""

    @cached_property
    def selves(self) -> list[int]:
        return selves_of(self.user) if self.user else []

    def sent(self, entry: Entry) -> bool:
        return bool((self.device and entry.device == self.device) or (self.user and entry.user_id == self.user.pk))

    def owns(self, entry: Entry) -> bool:
        return self.sent(entry) or entry.player_id in self.selves

    def entries(self) -> QuerySet[Entry]:
        sent = Q(user=self.user) if self.user else Q(pk__in=())
        return Entry.objects.filter(sent | Q(player__in=self.selves) | (Q(device=self.device) if self.device else Q()))

    def proofs(self, competition: Competition) -> dict[int, Entry]:
        """By player, the entries that show who this is: they made the player, or were approved here or last season."""
        seasons = [competition.pk, competition.predecessor_id]
        found = self.entries().filter(Q(made_player=True) | Q(competition__in=seasons), claimed_name="")
        found = found.filter(player__user=None, player__retired=False).exclude(state=Entry.State.REMOVED)
        return {each.player_id: each for each in found.select_related("player").order_by("pk") if self.sent(each)}


@dataclass(eq=False)
class Party:
    """What takes a place: one entry, or the two of a pair."""

    sheet: Sheet
    entries: list[Entry]

    def __str__(self) -> str:
        return " & ".join(map(str, self.entries))

    @property
    def first(self) -> Entry:
        return self.entries[0]

    @property
    def is_alone(self) -> bool:
        return self.sheet.in_pairs and len(self.entries) == 1 and not self.first.player.is_team

    @property
    def size(self) -> float:
        return 0.5 if self.is_alone else 1

    @property
    def has_place(self) -> bool:
        return self.first.state == Entry.State.PLACED

    @property
    def is_here(self) -> bool:
        return all(each.is_here for each in self.entries)

    @property
    def is_live(self) -> bool:
        return self.first.state in Entry.LIVE

    @property
    def is_entrant(self) -> bool:
        return self.first.is_entrant

    @property
    def has_claim(self) -> bool:
        return any(each.is_claim for each in self.entries)

    @property
    def entrant(self) -> Player | None:
        """The player or team to enter, once nothing stands in the way."""
        found = self.first.team if len(self.entries) > 1 else self.first.player
        fits = found and found.is_team == self.sheet.competition.ruleset.rates_teams
        return found if fits and not self.has_claim else None

    @property
    def status(self) -> Status:
        if not self.is_live:
            return Status(self.first.state)
        if self.has_claim or self.first.state == Entry.State.ASKING:
            return Status.UNAPPROVED
        if self.is_entrant:
            return Status.IN if self.has_place or not self.sheet.is_before_draw else Status.STANDING_IN
        if not self.has_place:
            return Status.WAITING
        if self.sheet.is_fixed:
            return Status.LEFT_OUT
        return Status.UNPAIRED if self.is_alone else Status.IN

    @property
    def position(self) -> int | None:
        """On the waiting list, from 1."""
        return self.sheet.positions.get(self.first.pk)

    @property
    def can_leave(self) -> bool:
        """Leaving a draw changes other people's matches, so an organiser does that on a page with a preview."""
        is_drawn = self.is_entrant and (self.sheet.is_fixed or self.first.player_id in self.sheet.in_play)
        return self.is_live and not (self.sheet.competition.is_finished or is_drawn)

    @property
    def can_check_in(self) -> bool:
        is_settled = self.is_entrant and not self.sheet.is_before_draw
        return self.sheet.is_checking_in and self.first.state in Entry.LISTED and not is_settled

    @property
    def can_be_let_in(self) -> bool:
        if self.has_claim or not self.is_live or self.sheet.intake == Intake.CLOSED:
            return False
        return not self.is_entrant if self.sheet.is_fixed and self.entrant else not self.has_place

    def set(self, **values: object) -> None:
        for entry in self.entries:
            for name, value in values.items():
                setattr(entry, name, value)


class Sheet:
    """A competition's entries, oldest first. Services change them in memory, so the parties are not cached."""

    def __init__(self, sign_up: SignUp) -> None:
        self.sign_up, self.competition = sign_up, sign_up.competition
        self.entry_list = entry_list_of(self.competition)
        self.intake = self.entry_list.intake()
        found = Entry.objects.filter(competition=self.competition).select_related("player", "team", "user")
        self.entries = list(found.order_by("at", "pk"))

    @property
    def in_pairs(self) -> bool:
        return self.sign_up.in_pairs and self.competition.ruleset.rates_teams

    @property
    def names_teams(self) -> bool:
        return self.competition.ruleset.rates_teams and not self.in_pairs

    @property
    def is_before_draw(self) -> bool:
        return self.intake == Intake.BEFORE_DRAW

    @property
    def is_fixed(self) -> bool:
        """Whether there is a draw that only an organiser can change."""
        return self.intake in FIXED

    @property
    def is_checking_in(self) -> bool:
        return self.sign_up.checks_in and self.intake != Intake.CLOSED and not self.competition.is_finished

    def parties(self, states: Iterable[str] = Entry.LISTED) -> list[Party]:
        by_first: dict[int | None, Party] = {}
        for entry in self.entries:
            if entry.state in states:
                if party := by_first.get(entry.partner_id):
                    party.entries.append(entry)
                else:
                    by_first[entry.pk] = Party(self, [entry])
        return list(by_first.values())

    def party_of(self, pk: int) -> Party | None:
        return next((each for each in self.parties(Entry.State) if pk in [one.pk for one in each.entries]), None)

    def parties_of(self, visitor: Visitor) -> list[Party]:
        """Theirs, without any that has ended and been replaced by a later one."""
        theirs = [each for each in self.parties(Entry.State) if any(map(visitor.owns, each.entries))]
        latest = {one.player_id: each for each in sorted(theirs, key=lambda each: each.is_live) for one in each.entries}
        return [each for each in theirs if each in latest.values()]

    def listing(self, player: Player) -> Entry | None:
        """The entry that holds a place, or waits for one, for this player or for a pair that they are in."""
        teams = set(player.teams.values_list("pk", flat=True)) if self.in_pairs else set()
        listed = (each for each in self.entries if each.state in Entry.LISTED)
        return next((each for each in listed if each.player_id == player.pk or each.player_id in teams), None)

    @cached_property
    def in_play(self) -> set[int]:
        return self.entry_list.in_play()

    @cached_property
    def positions(self) -> dict[int, int]:
        waiting = (each for each in self.parties([Entry.State.WAITING]) if each.status != Status.IN)
        return {each.first.pk: number for number, each in enumerate(waiting, 1)}

    @property
    def places_left(self) -> int | None:
        taken = sum(each.size for each in self.parties([Entry.State.PLACED]))
        return None if self.sign_up.limit is None else max(0, int(self.sign_up.limit - taken))

    @property
    def is_out_of_step(self) -> bool:
        """Whether a merge has left a player with two entries, or anonymising has left an entrant with none."""
        listed = [each.player_id for each in self.entries if each.state in Entry.LISTED]
        known = {each.entrant.pk for each in self.parties() if each.is_entrant and each.entrant}
        return len(set(listed)) < len(listed) or (self.entry_list.is_kept and known != set(self.entry_list.players()))

    def obstacle_to_joining(self, *, keeps_deadline: bool = True) -> str:
        if self.competition.is_finished:
            return _("This competition has finished.")
        if self.intake == Intake.CLOSED:
            return _("The draw has been made, and nobody can be added to it.")
        if keeps_deadline and self.sign_up.closes_at and self.sign_up.closes_at <= arrived_at():
            return _("The deadline for signing up has passed. Ask an organiser if you still want to play.")
        return ""

    def unpaired(self) -> list[Entry]:
        """Those who could be paired now, with the ones who have places first."""
        alone = (each for each in self.parties() if each.is_alone and not each.has_claim)
        found = [each for each in alone if (each.is_here if self.is_checking_in else each.has_place)]
        return [each.first for each in sorted(found, key=lambda each: not each.has_place)]


def sign_up_of(competition: Competition) -> SignUp | None:
    if sign_up := SignUp.objects.filter(competition=competition).first():
        sign_up.competition = competition
    return sign_up


def suggested_pairs(sheet: Sheet, organiser: User) -> tuple[list[tuple[int, int]], Competition | None]:
    """Pairs of entries, and the ladder whose ratings balanced them. Only a ladder of players can."""
    unpaired = sheet.unpaired()
    ladders = visible_competitions(organiser).filter(mode=Competition.Mode.RANKED, status=Competition.Status.OPEN)
    same_game = ladders.filter(discipline=sheet.competition.discipline_id).order_by("-pk")
    counted = ladder_of(sheet.competition)
    candidates = [*ladders.filter(pk=counted.pk if counted else 0), *same_game]
    ladder = next((each for each in candidates if not each.ruleset.rates_teams), None)
    ratings = dict.fromkeys((each.pk for each in unpaired), 0.0)
    if ladder:
        now = timezone.now()
        states = lineup_at(ladder, [each.player_id for each in unpaired], now).states
        ratings = {each.pk: ladder.ruleset.engine.rating_on(day_of(now), states[each.player_id]) for each in unpaired}
    return balanced_pairs(ratings), ladder


def to_approve(competitions: QuerySet[Competition]) -> QuerySet[Entry]:
    asking = Entry.objects.filter(Q(state=Entry.State.ASKING) | ~Q(claimed_name=""), state__in=Entry.LIVE)
    return asking.filter(competition__in=competitions.exclude(status=Competition.Status.FINISHED))


def left_out(competition: Competition) -> list[Party]:
    """Those with a place whom a draw made now would leave out."""
    sign_up = sign_up_of(competition)
    return [each for each in Sheet(sign_up).parties([Entry.State.PLACED]) if not each.is_entrant] if sign_up else []


def to_check_in(selves: Sequence[int], among: Sequence[int]) -> list[Competition]:
    """Drafts are included: check-in comes before the draw, and those who have signed up know of them."""
    absent = Entry.objects.filter(player__in=selves, state__in=Entry.LISTED, is_here=False, is_entrant=False)
    is_known = Q(competition__in=among) | Q(competition__status=Competition.Status.DRAFT)
    found = SignUp.objects.filter(is_known, checks_in=True, competition__in=absent.values("competition"))
    competitions = [each.competition for each in found.select_related("competition").order_by("pk")]
    return [each for each in competitions if not each.is_finished and entry_list_of(each).intake() not in FIXED]
