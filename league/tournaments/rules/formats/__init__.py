"""Who plays whom. An entrant is an id, and a field is a list of them with the top seed first.

A field given by hand or taken from a ladder is already seeded. `seed_at_random` and `seed_from_tables` make the others.

A league is drawn by its `FixtureFormat`, as `Round`s that the caller stores.

A bracket is never stored. It follows from its seeds, its settings and a `Decision` for each node id:

    bracket = Bracket(seeds, KnockoutSettings.configure({"elimination": "double"}), decisions)
    bracket.ties["W2-1"]                        # a `Tie`: its node, slots, status and winner
    bracket.ready                               # the ties that can be played now
    bracket.finished, bracket.champion, bracket.places, bracket.path(entrant)
    lay_out(bracket)                            # boxes, lines and headings for an SVG
"""

from league.tournaments.rules.formats.bracket import Bracket, Decision, Slot, Status, Tie
from league.tournaments.rules.formats.bracket_shape import KnockoutSettings, Node, Section, Source
from league.tournaments.rules.formats.diagram import Drawing, Sizes, lay_out
from league.tournaments.rules.formats.field import MAX_ENTRANTS, Group, Round
from league.tournaments.rules.formats.round_robin import draw_round_robin, schedule_group
from league.tournaments.rules.formats.seeding import seed_at_random, seed_from_tables
from league.tournaments.rules.formats.swiss import pair_swiss_round

__all__ = [
    "MAX_ENTRANTS",
    "Bracket",
    "Decision",
    "Drawing",
    "Group",
    "KnockoutSettings",
    "Node",
    "Round",
    "Section",
    "Sizes",
    "Slot",
    "Source",
    "Status",
    "Tie",
    "draw_round_robin",
    "lay_out",
    "pair_swiss_round",
    "schedule_group",
    "seed_at_random",
    "seed_from_tables",
]
