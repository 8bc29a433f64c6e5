"""What `actions` times: each form's address, what is typed into it, and the scene that it needs."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from itertools import combinations
from random import Random
from typing import Any, NamedTuple

from benchmarks.harness import SMALL
from benchmarks.jobs import import_a_tenth
from benchmarks.pages import HISTORY, ROSTER
from benchmarks.sites import Site

# isort: split

from django.utils import timezone

from league.core.models import Competition, Player
from league.core.services.history import BulkMatch, store_matches
from league.core.services.links import set_counts_for
from league.core.services.locks import locked
from league.core.services.recalculation import catch_up
from league.core.services.seasons import finish_competition, next_season
from league.merging.services.merges import merge_players
from league.tournaments.services.draws import propose_draw, publish_draw
from league.tournaments.services.field import set_field
from ratings.events import Side
from tests.access.site import ADA, BOB, CY
from tests.queues.cast import queue_for
from tests.support.factories import play, player, season

ADMIN = "/admin/league"
SEASON, ARENA = ADMIN + "/competition/{competition}", ADMIN + "/competition/{arena}"
CASE, MERGE = ADMIN + "/fairplaycase/{fairplaycase}", ADMIN + "/merge/confirm/?duplicate={%s}&survivor={twin}"
CUP, QUEUE = ADMIN + "/competition/{cup}", ADMIN + "/queue/{queue}"
USER, WEBHOOK = "/admin/auth/user/{user}", ADMIN + "/webhook/{webhook}"
DUEL = {"side1-1-name": ADA, "side1-score": 11, "side2-1-name": BOB, "side2-score": 5}
NO_TEAMMATES = {f"side{side}-{slot}-name": "" for side in (1, 2) for slot in range(2, 6)}
REASON, PUBLIC = {"reason": "Because"}, {"visibility": "public"}
THEIRS, IMPORTED = "the player's matches", "the import's matches"
FIXTURES, LEAGUE = "every fixture", "the league's matches"

Values = dict[str, Any]


def arena(site: Site) -> Competition:
    return Competition.objects.get(slug="arena")


def change_discipline(site: Site) -> None:
    site.season.discipline.outcome_types.update(multiplier=0.5)


def clear_what_ifs(site: Site) -> None:
    site.season.what_ifs.all().delete()


def finish_arena(site: Site) -> None:
    finish_competition(arena(site), None)


def follow_arena(site: Site) -> Values:
    return {"arena": next_season(arena(site), "arena-2", {"carry_over": "on"}, None).pk}


def add_twin(site: Site) -> Values:
    return {"twin": player("Twin").pk}


def merge_twin(site: Site, who: str = "casual") -> Values:
    merge = merge_players(Player.objects.get(pk=site.values[who]), player("Twin"), None)
    for each in site.season, arena(site):
        catch_up(each)
    return {"merge": merge.pk}


def add_import(site: Site) -> Values:
    return {"import": import_a_tenth(site.season).pk}


def cup(site: Site) -> Competition:
    return Competition.objects.get(pk=site.values["cup"])


def add_undrawn_cup(site: Site, names: Sequence[str] = (ADA, BOB, CY)) -> Values:
    undrawn = season("undrawn", system="championship", fixtures="round_robin")
    set_field(undrawn, [player(name).pk for name in names], None)
    return {"cup": undrawn.pk}


def add_large_field(site: Site) -> Values:
    return add_undrawn_cup(site, [f"Player {number}" for number in range(8 if site.matches == SMALL[0] else 128)])


def draw_large_field(site: Site) -> Values:
    drawn = Competition.objects.get(pk=add_large_field(site)["cup"])
    publish_draw(drawn, propose_draw(drawn), None)
    return {"cup": drawn.pk}


def add_long_league(site: Site) -> Values:
    league, count = season("long", system="championship"), site.matches // 20
    ids = list(Player.objects.filter(name__startswith="Player ").values_list("pk", flat=True)[:200])
    random, outcome, now = Random(1), league.ruleset.outcomes[0].id, timezone.now()
    pairs = (random.sample(ids, 2) for _each in range(count))
    matches = [
        BulkMatch(now - timedelta(minutes=count - number), [Side((winner,), 1, 1), Side((loser,), 2, 0)], outcome)
        for number, (winner, loser) in enumerate(pairs)
    ]
    with locked(league):
        store_matches(league, matches, "Generated")
    return {"cup": league.pk}


def find_fixture(site: Site) -> Values:
    return {"fixture": cup(site).fixtures.earliest("round").event_id}


def draw_a_match(site: Site) -> None:
    play(cup(site), f"{ADA}={BOB}", (1, 1))


def count_the_cup(site: Site) -> None:
    set_counts_for(cup(site), site.season, None)


def count_a_match(site: Site) -> None:
    count_the_cup(site)
    play(cup(site), f"{ADA}>{BOB}")


def play_out(site: Site) -> None:
    for winner, loser in combinations((ADA, BOB, CY), 2):
        play(cup(site), f"{winner}>{loser}")


def add_five_a_side(site: Site) -> Values:
    return {"queue": queue_for(site.season, 5, slug="fives").pk}


class Action(NamedTuple):
    label: str
    address: str
    filled: Values = {}
    """What is changed in the form as it first appears."""
    preview_reads: str = ""
    saving_reads: str = ""
    role: str = "organiser"
    prepare: Callable[[Site], Values | None] = lambda site: None
    """Sets the scene, which is undone afterwards. It may return values for the address and the form."""
    previews_once_filled: bool = False
    """Whether there is a preview depends on what is filled in, so the empty page gives no sign of it."""


def of_administrator(*facts: Any, **more: Any) -> Action:
    return Action(*facts, **more, role="administrator")


ACTIONS = [
    Action("Enter a match", SEASON + "/enter-match/", DUEL),
    Action("Correct a recent match", ADMIN + "/match/{match}/change/", DUEL | NO_TEAMMATES),
    Action("Correct a match half a year back", ADMIN + "/match/{middle}/change/", DUEL | NO_TEAMMATES),
    Action("Void a recent match", SEASON + "/void/?match={match}"),
    Action("Void all of a player's matches", SEASON + "/void/?all=1&player=Player+7", {}, THEIRS, THEIRS),
    Action("Confirm a disputed result", ADMIN + "/match/{disputed}/uphold/"),
    Action("Confirm what nobody contests", SEASON + "/uphold-all/?{reported}=1"),
    Action("Void a disputed result", ADMIN + "/match/{disputed}/dismiss/"),
    Action("Adjust a rating", SEASON + "/adjust/", {"player": ADA, "amount": 5, **REASON}),
    Action("Withdraw an adjustment", ADMIN + "/adjustment/{adjustment}/withdraw/"),
    Action("Take points for unfair play", CASE + "/deduct/", {"points": 50, **REASON}),
    Action("Reset a rating", CASE + "/reset/", REASON),
    Action("Set a starting rating", SEASON + "/starting-ratings/", {"player": ADA, "rating": 1200}),
    Action("Change K", SEASON + "/rules/", {"transfer_k": 23}),
    Action("Forbid draws", SEASON + "/rules/", {"transfer_draws": False}, saving_reads=HISTORY),
    Action("Propagate", SEASON + "/propagate/", prepare=change_discipline),
    Action("Undo an import", ADMIN + "/import/{import}/undo/", {}, IMPORTED, IMPORTED, prepare=add_import),
    Action("Verify", SEASON + "/verify/"),
    Action("Ask what if", SEASON + "/what-if/", {"transfer_k": 23}, prepare=clear_what_ifs),
    Action("Force a replay", SEASON + "/replay/"),
    Action("Change the tiers", SEASON + "/tiers/"),
    Action("Fit the tiers", SEASON + "/tiers/?fit", saving_reads=ROSTER),
    Action("Change the dates", SEASON + "/options/", {"starts_on": "2020-01-01"}),
    Action("Replace the view link", SEASON + "/view-link/"),
    Action("Add a player", ADMIN + "/player/add/", {"name": "Newcomer"}),
    of_administrator("Rename a player", ADMIN + "/player/{casual}/change/", {"name": "Renamed"}),
    of_administrator("Anonymise a player", ADMIN + "/merge/anonymise/?player={casual}", {}, HISTORY, HISTORY),
    of_administrator("Merge a player", MERGE % "casual", {}, THEIRS, THEIRS, prepare=add_twin),
    of_administrator("Merge the keenest player", MERGE % "opponent", {}, THEIRS, THEIRS, prepare=add_twin),
    of_administrator("Undo a merge", ADMIN + "/merge/{merge}/undo/", {}, THEIRS, THEIRS, prepare=merge_twin),
    of_administrator(
        "Undo the keenest player's merge",
        ADMIN + "/merge/{merge}/undo/",
        {},
        THEIRS,
        THEIRS,
        prepare=partial(merge_twin, who="opponent"),
    ),
    of_administrator("Finish a season", ARENA + "/finish/", saving_reads=ROSTER),
    of_administrator(
        "Start the next season",
        ARENA + "/next-season/",
        {"carry_over": "True"},
        ROSTER,
        ROSTER,
        previews_once_filled=True,
    ),
    of_administrator("Derive the starting ratings", ARENA + "/derive/", {}, ROSTER, ROSTER, prepare=follow_arena),
    of_administrator("Reopen a season", ARENA + "/reopen/", saving_reads=ROSTER, prepare=finish_arena),
    Action("Create a competition", ADMIN + "/competition/add/", {"name": "New", "discipline": "Go", **PUBLIC}),
    of_administrator("Tournament: enter the field", CUP + "/field/", {"seeding": "random"}, prepare=add_undrawn_cup),
    of_administrator("Tournament: publish the draw", CUP + "/draw/", prepare=add_undrawn_cup),
    of_administrator(
        "Round robin of 128: publish the draw", CUP + "/draw/", {}, FIXTURES, FIXTURES, prepare=add_large_field
    ),
    of_administrator(
        "Round robin of 128: take back the draw",
        CUP + "/take-back-draw/?round=1",
        saving_reads=FIXTURES,
        prepare=draw_large_field,
    ),
    of_administrator(
        "Round robin of 128: make a timetable",
        CUP + "/make-timetable/",
        {"courts": "1-32"},
        FIXTURES,
        FIXTURES,
        prepare=draw_large_field,
        previews_once_filled=True,
    ),
    of_administrator(
        "Count a long league for the ladder",
        CUP + "/counts-for/",
        {"counts_for": "{competition}"},
        LEAGUE,
        LEAGUE,
        prepare=add_long_league,
    ),
    Action("Tournament: take back the draw", CUP + "/take-back-draw/?round=1"),
    Action("Tournament: set dates", CUP + "/schedule/", {"whole_round_0": "2030-01-01", "interval": 7}),
    Action("Tournament: enter results", CUP + "/results/?round=1", {"match{fixture}-winner": 1}, prepare=find_fixture),
    of_administrator(
        "Tournament: enter a result that counts for the ladder",
        CUP + "/enter-match/",
        DUEL,
        prepare=count_the_cup,
    ),
    of_administrator(
        "Tournament: stop counting for the ladder", CUP + "/counts-for/", {"counts_for": ""}, prepare=count_a_match
    ),
    Action("Tournament: deduct points", CUP + "/deduct/", {"player": ADA, "points": 1, "why": "Late"}),
    Action("Tournament: withdraw an entrant", CUP + "/withdraw-entrant/", {"player": ADA}, prepare=draw_a_match),
    Action("Tournament: draw lots", CUP + "/lots/", prepare=draw_a_match),
    Action("Tournament: take back a ruling", CUP + "/take-back-ruling/?ruling={ruling}"),
    Action("Tournament: hold play-offs", CUP + "/play-offs/", {"count": 2}, prepare=play_out),
    Action("Queue: add one", ADMIN + "/queue/add/?competition={competition}", {"name": "Duels", "team_size": 1}),
    Action("Queue: rename it", QUEUE + "/change/", {"name": "Renamed"}),
    Action("Queue: change its settings", QUEUE + "/settings/", {"accept_seconds": 60}),
    Action("Queue: use the 5v5 roles", QUEUE + "/roles/", prepare=add_five_a_side),
    Action("Queue: delete it", QUEUE + "/delete/", prepare=add_five_a_side),
    Action("Queue: call off a match", ADMIN + "/lobby/{lobby}/call-off/"),
    Action("Queue: put in a substitute", ADMIN + "/lobby/{lobby}/substitute/", {"leaving": "{player}", "joining": CY}),
    Action("Queue: lift a penalty", ADMIN + "/queuepenalty/{queuepenalty}/delete/"),
    Action("Fair play: open a case", SEASON + "/open-case/", {"player": BOB}),
    Action("Fair play: impose a sanction", CASE + "/sanction/", {"tier": 2, **REASON}),
    Action(
        "Fair play: lift a sanction",
        CASE + "/decide/?sanction={sanction}",
        {"decision": "overturned"},
        previews_once_filled=True,
    ),
    Action("Fair play: close a case", CASE + "/close/", {"status": "dismissed"}, previews_once_filled=True),
    Action("Fair play: stop enforcing", SEASON + "/fair-play-mode/", {"mode": "observe"}),
    Action("Fair play: change a threshold", SEASON + "/fair-play-thresholds/", {"soft_days": 2}),
    Action("Account: invite someone", ADMIN + "/invitation/add/?competition={competition}", {"purpose": "view"}),
    of_administrator("Account: invite the players", SEASON + "/invite-players/", saving_reads="up to 100 players"),
    Action("Account: revoke an invitation", ADMIN + "/invitation/{invitation}/revoke/"),
    of_administrator("Account: change its rights", USER + "/change/", {"is_staff": "on"}),
    of_administrator("Account: make a reset link", USER + "/reset-link/"),
    of_administrator("Account: delete it", USER + "/delete/"),
    of_administrator("Replace a webhook's secret", WEBHOOK + "/secret/"),
]
