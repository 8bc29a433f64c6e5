"""The yardstick: a ladder written the usual Django way, with default keys, pages of 500 and `bulk_create`.

It rates with Ladderhouse's own engine, so only the storage differs.
"""

# ruff: noqa: DJ008

import csv
from datetime import UTC, datetime
from pathlib import Path

from django.core.paginator import Paginator
from django.db import connection, models, transaction

from ratings import events
from ratings.replay import apply
from ratings.state import States
from ratings.systems import Transfer


class Usual(models.Model):
    class Meta:
        abstract = True
        app_label = "ratings"


class Player(Usual):
    name = models.CharField(max_length=100, unique=True)
    rating = models.IntegerField(default=1000)


class Match(Usual):
    played_at = models.DateTimeField(db_index=True)


class Participant(Usual):
    match = models.ForeignKey(Match, models.CASCADE, related_name="participants")
    player = models.ForeignKey(Player, models.CASCADE)
    score = models.IntegerField()


class RatingChange(Usual):
    match = models.ForeignKey(Match, models.CASCADE)
    player = models.ForeignKey(Player, models.CASCADE)
    before = models.IntegerField()
    change = models.IntegerField()
    k = models.FloatField()


def create_tables() -> None:
    with connection.schema_editor() as editor:
        for model in (Player, Match, Participant, RatingChange):
            editor.create_model(model)


@transaction.atomic
def load(path: Path) -> None:
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    names = dict.fromkeys(row[column] for row in rows for column in ("home_team", "away_team"))
    players = {player.name: player for player in Player.objects.bulk_create(Player(name=name) for name in names)}
    matches = Match.objects.bulk_create(
        Match(played_at=datetime.fromisoformat(row["date"]).replace(tzinfo=UTC)) for row in rows
    )
    Participant.objects.bulk_create(
        Participant(match=match, player=players[row[f"{side}_team"]], score=int(row[f"{side}_score"]))
        for match, row in zip(matches, rows, strict=True)
        for side in ("home", "away")
    )


@transaction.atomic
def replay() -> None:
    RatingChange.objects.all().delete()
    system, states = Transfer(), States(1000)
    for page in Paginator(Match.objects.order_by("played_at", "pk").prefetch_related("participants"), 500):
        changes = []
        for match in page:
            both = sorted(match.participants.all(), key=lambda each: each.pk)
            places = events.places_from_scores([each.score for each in both])
            sides = [
                events.Side((each.player_id,), place, each.score) for each, place in zip(both, places, strict=True)
            ]
            changes += [
                RatingChange(
                    match=match, player_id=entry.player, before=entry.before.rating, change=entry.change, k=entry.k
                )
                for entry in apply(system, events.Match(match.pk, 0, sides), states)
            ]
        RatingChange.objects.bulk_create(changes)
    Player.objects.bulk_update([Player(pk=pk, rating=state.rating) for pk, state in states.items()], ["rating"])
