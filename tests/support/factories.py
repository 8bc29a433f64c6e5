"""Shorthand for building a site through its services."""

from datetime import UTC, datetime, timedelta

from league.core.queries.standings import Standings
from league.core.rules.names import name_key
from league.core.services.matches import Result, record_match
from league.core.services.players import find_or_create_players
from league.core.services.recalculation import catch_up
from league.core.services.seasons import start_competition
from ratings.events import Side, places_from_scores


def day(number, hour=12):
    return datetime(2024, 1, 1, hour, tzinfo=UTC) + timedelta(days=number)


def season(slug="ladder", **options):
    """An open, public season. Transfer and arena seasons rank new players at once unless asked for."""
    if options.get("system", "transfer") in ("transfer", "arena"):
        options.setdefault("placement_matches", 0)
    return start_competition(slug, {"visibility": "public", **{key: str(each) for key, each in options.items()}}, None)


def player(name, *, team=False):
    return find_or_create_players([name], teams=team)[name_key(name)]


def result(competition, text, scores=None, at=None, **details):
    """`A>B` is a win, `A=B` a draw, `A+B>C+D` doubles and `A>B>C` three sides. Scores, if given, decide the places."""
    lineups = text.replace("=", ">").split(">")
    places = places_from_scores(scores) if scores else [1 if "=" in text else each + 1 for each in range(len(lineups))]
    sides = [
        Side(tuple(player(name, team=competition.ruleset.rates_teams).pk for name in lineup.split("+")), place, score)
        for lineup, place, score in zip(lineups, places, scores or [None] * len(lineups), strict=True)
    ]
    return Result(sides, at, **details)


def play(competition, text, scores=None, at=None, **details):
    return record_match(competition, result(competition, text, scores, at, **details), None)


def ratings(competition):
    """Name to rating, once any recalculation has been done."""
    catch_up(competition)
    return {row.player.name: row.rating for row in Standings(competition)}
