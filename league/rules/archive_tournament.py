"""What the JSON export holds of a tournament, besides its matches. A player is a position in its list."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from league.rules.formats import MAX_ENTRANTS
from ratings.translation import gettext as _

Moment = Annotated[datetime, Meta(tz=True)]
Small = Annotated[int, Meta(ge=0, le=30_000)]


class Entrant(Struct, omit_defaults=True, forbid_unknown_fields=True):
    player: int
    group: Small | None = None


class Fixture(Struct, omit_defaults=True, forbid_unknown_fields=True):
    event: int
    round: Small = 0
    node: str = ""
    starts_at: Moment | None = None
    round_starts_at: Moment | None = None


class Booking(Struct, omit_defaults=True, forbid_unknown_fields=True):
    node: str
    starts_at: Moment | None = None
    round_starts_at: Moment | None = None


class Ruling(Struct, omit_defaults=True, forbid_unknown_fields=True):
    player: int
    kind: Literal["deduction", "annul", "forfeit_rest", "lot", "bye"]
    at: Moment
    number: Small = 0
    reason: Annotated[str, Meta(pattern=r"\A[^\x00-\x1f\x7f-\x9f]*\Z", max_length=200)] = ""


class Tournament(Struct, forbid_unknown_fields=True):
    field: Annotated[list[Entrant], Meta(max_length=MAX_ENTRANTS)]
    """Top seed first."""
    fixtures: list[Fixture]
    rulings: Annotated[list[Ruling], Meta(max_length=100_000)]
    bookings: list[Booking] = []
    """The dates of a bracket's ties that have no match."""
    counts_forfeit_scores: bool = False
    """Whether its final table counted what forfeiters scored. See `FinalPlace`."""

    def problems(self, players: int, matches: Sequence[Sequence[int] | None]) -> Iterator[str]:
        """`matches` has each event's players, or `None` where it is not a match that stands."""
        field, groups = {each.player for each in self.field}, {each.group for each in self.field}
        gone = [each.player for each in self.rulings if each.kind in ("annul", "forfeit_rest")]
        if not all(0 <= player < players for player in field | {each.player for each in self.rulings}):
            yield _("its field or a ruling names nobody in the list of players.")
        if len(field) < len(self.field) or len(set(gone)) < len(gone):
            yield _("someone is entered twice, or withdraws twice.")
        is_drawn = bool(groups - {None})
        if is_drawn and (groups != set(range(len(groups))) or len(field) < 2):
            yield _("its groups do not fit its field.")
        by_event = {each.event: each for each in self.fixtures}
        nodes = [each.node for each in self.fixtures if each.node] + [each.node for each in self.bookings]
        if len(by_event) < len(self.fixtures) or len(set(nodes)) < len(nodes):
            yield _("two fixtures have the same match or place.")
        if not all(0 <= event < len(matches) and matches[event] for event in by_event):
            yield _("a fixture has no match.")
        for event, playing in enumerate(matches):
            fixture = by_event.get(event, Fixture(event))
            has_place = bool(fixture.round or fixture.node)
            if playing and (has_place != is_drawn or (is_drawn and not (len(playing) == 2 and field >= set(playing)))):
                yield _("event %(event)s does not fit the draw.") % {"event": event}
        if any(each.kind == "bye" and each.player not in field for each in self.rulings):
            yield _("a bye goes to someone who is not in the field.")
