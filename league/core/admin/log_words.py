"""The change log's stored facts, put into words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from django.contrib.auth.models import User
from django.utils.dateparse import parse_datetime
from django.utils.formats import date_format
from django.utils.text import capfirst
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from league.core.labels import ENTRANTS, SETTINGS, STATISTICS, SYSTEMS, Text, all_labels, value_label
from league.core.models import AuditEntry, Competition, Event, OutcomeType, Player
from league.core.queries.results import name_of, result_in_words
from league.core.rules.results import is_whole_day
from league.core.rules.ruleset import Outcome, Ruleset
from league.core.rules.scores import ANY_SPORT, side_from_facts
from league.core.rules.sports import Scoring, presets

MOST_ROWS = 40
NOTHING = "–"
PLAYER_FACTS = ("player", "opponent")
Words = dict[str, str]


class LogLine(NamedTuple):
    entry: AuditEntry
    action: Text
    rows: list[tuple[str, str, str]]
    """What, before and after."""
    left_out: int


def in_words(entries: Sequence[AuditEntry], actions: Mapping[str, Text]) -> list[LogLine]:
    """Describe what each entry changed. The first row names the subject, so it is kept even if unchanged."""
    reader = _Reader(entries)
    lines = []
    for entry in entries:
        before, after = (reader.words(entry, facts) for facts in (entry.before, entry.after))
        rows = [(what, before.get(what, NOTHING), after.get(what, NOTHING)) for what in after | before]
        rows = rows[:1] + [row for row in rows[1:] if row[1] != row[2]]
        action = actions.get(entry.action) or _plain(entry.action)
        lines.append(LogLine(entry, action, rows[:MOST_ROWS], len(rows[MOST_ROWS:])))
    return lines


def rules_in_words(ruleset: Ruleset, *, fine_tuning: bool = True) -> Words:
    entrants = str(ENTRANTS[ruleset.entrants])
    if not ruleset.is_rated:
        labels = all_labels("SETTINGS")
        return {
            _("Kind"): str(all_labels("MODES")[ruleset.mode].name),
            _("Entrants"): entrants,
            **_scoring(ruleset.scoring.options()),
            **{str(labels[name].name): value_label(value) for name, value in ruleset.applicable_settings.items()},
            **{each.name: f"{each.winner_points}–{each.loser_points}" for each in ruleset.outcomes},
        }
    words = {_("Rating system"): str(SYSTEMS[ruleset.system].name), _("Who gets a rating"): entrants}
    words |= _scoring(ruleset.scoring.options())
    settings = ruleset.engine.settings()
    for name, value in ruleset.engine.values().items():
        if fine_tuning or not settings[name].advanced:
            words[str(SETTINGS[name].name)] = value_label(value)
    return words | {each.name: _effect_on_rating(each) for each in ruleset.outcomes}


def _scoring(options: dict[str, Any]) -> Words:
    """The sport, and whatever differs from its preset."""
    sport = options.get("sport", Scoring.sport)
    usual = presets()[sport].scoring.options() | {"sport": Scoring.sport}
    return {str(SETTINGS[name].name): value_label(each) for name, each in options.items() if each != usual[name]}


def _effect_on_rating(outcome: Outcome) -> str:
    if not outcome.counts:
        return _("Does not affect ratings")
    if outcome.multiplier == 1:
        return _("Counts in full")
    return _("Counts × %(factor)s") % {"factor": value_label(outcome.multiplier)}


def _outcome_in_words(outcome: Outcome) -> str:
    points = _("league points %(winner)s–%(loser)s") % {
        "winner": outcome.winner_points,
        "loser": outcome.loser_points,
    }
    return ", ".join([_effect_on_rating(outcome), points, *[_("stops early")] * outcome.is_retirement])


class _Reader:
    """Words log entries, with the names of the things that they refer to by id."""

    def __init__(self, entries: Sequence[AuditEntry]) -> None:
        facts = [each for entry in entries for each in (entry.before, entry.after) if isinstance(each, dict)]
        self.players = Player.objects.in_bulk({pk for each in facts for pk in _player_ids(each)})
        self.outcomes = OutcomeType.objects.in_bulk({each.get("outcome") for each in facts if "sides" in each} - {None})
        users = {
            pk for each in facts for pk in (*each.get("organisers", ()), *each.get("guests", ()), each.get("user"))
        }
        self.users = User.objects.in_bulk({pk for pk in users if isinstance(pk, int)})

    def words(self, entry: AuditEntry, facts: Any) -> Words:
        action = entry.action
        if facts is None:
            return {}
        if action == "tiers.set":
            return {_("Tiers"): ", ".join(f"{name} {threshold}" for name, threshold in facts) or NOTHING}
        if not isinstance(facts, dict):
            return {_("Details"): _value(facts)}
        if action == "starting_ratings.set":
            return {name_of(int(pk), self.players): _value(rating) for pk, rating in facts.items()}
        if facts.keys() >= {"sides", "at", "status"}:
            return self._event(facts, entry.competition.ruleset.scoring if entry.competition else ANY_SPORT)
        if facts.keys() >= {"system", "settings", "outcomes"}:
            return rules_in_words(msgspec.convert(facts, Ruleset))
        if action.startswith("discipline."):
            return _discipline(facts)
        return dict(self._field(name, value) for name, value in facts.items())

    def _event(self, facts: dict[str, Any], scoring: Scoring) -> Words:
        sides = list(map(side_from_facts, facts["sides"]))
        if facts.get("amount"):
            words = {_("Adjustment"): f"{name_of(sides[0].players[0], self.players)} {facts['amount']:+}"}
        else:
            words = {
                _("Result"): result_in_words(sides, self.players, scoring, scheduled=facts["status"] == "scheduled"),
                _("Outcome"): _value(self.outcomes.get(facts["outcome"])),
            }
        if facts["sides"][0].get("neutral"):
            words[_("Neutral ground")] = _("Yes")
        at = localtime(parse_datetime(facts["at"]))
        words[_("When")] = date_format(at, "DATE_FORMAT" if is_whole_day(at) else "DATETIME_FORMAT")
        words[_("Status")] = str(Event.Status(facts["status"]).label)
        for pk, reported in (facts.get("statistics") or {}).items():
            given = {name: value for name, value in reported.items() if value is not None and value is not False}
            words[name_of(int(pk), self.players)] = ", ".join(
                f"{STATISTICS[name]}: {_value(each)}" for name, each in given.items()
            )
        return words

    def _field(self, name: str, value: Any) -> tuple[str, str]:
        if name in PLAYER_FACTS and isinstance(value, int):
            value = name_of(value, self.players)
        elif name in ("organisers", "guests", "user"):
            value = [self.users.get(pk, pk) for pk in (value if isinstance(value, list) else [value])]
        labels = {
            field.name: field.verbose_name
            for model in (User, Competition)
            for field in (*model._meta.fields, *model._meta.many_to_many)
        }
        return _plain(str(labels.get(name, name))), _value(value)


def _player_ids(facts: dict[str, Any]) -> Iterator[int]:
    yield from (pk for side in facts.get("sides", ()) for pk in side["players"])
    yield from [int(key) for key in facts if key.isdecimal()][:MOST_ROWS]
    yield from (facts[name] for name in PLAYER_FACTS if isinstance(facts.get(name), int))


def _discipline(facts: dict[str, Any]) -> Words:
    words = {_("Discipline"): facts["name"], str(SETTINGS["team_mode"].name): value_label(facts["team_mode"])}
    words |= _scoring(facts.get("scoring", {}))
    for each in facts["outcomes"]:
        outcome = Outcome(**{name: each[name] for name in Outcome._fields if name in each})
        marks = [word for name, word in (("is_usual", _("usual")), ("archived", _("archived"))) if each.get(name)]
        words[outcome.name] = ", ".join([_outcome_in_words(outcome), *marks])
    return words


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{_plain(name)}: {_value(each)}" for name, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(_value, value[:MOST_ROWS])) + ("…" if value[MOST_ROWS:] else "") or NOTHING
    return NOTHING if value is None else value_label(value)


def _plain(name: str) -> str:
    return capfirst(name.replace(".", " ").replace("_", " ")) or ""
