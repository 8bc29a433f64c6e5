"""An export may come from anywhere, so reading one checks everything that needs no database."""

import re
from collections.abc import Iterator
from datetime import UTC, date

import msgspec
from msgspec.structs import replace

from league.rules.archive import FORMAT, VERSION, Archive, Event, Label
from league.rules.names import distinct_names, fingerprint_key
from league.rules.sheets import MAX_BYTES
from league.rules.sheets.errors import printable
from league.rules.sheets.fingerprints import Fingerprints
from ratings.errors import Refused
from ratings.events import Side, players_of
from ratings.systems.base import NO_LIMIT
from ratings.translation import gettext as _
from ratings.validity import check_sides, check_statistics

OPENING = re.compile(rb'(\xef\xbb\xbf)?(?=\s*\{\s*")')


def is_json(data: bytes) -> bool:
    return bool(OPENING.match(data))


def read_archive(data: bytes) -> Archive:
    if len(data) > MAX_BYTES:
        raise Refused(
            _("The file is larger than %(limit)s MB, which is the limit.") % {"limit": MAX_BYTES // 1_000_000}
        )
    data = data.removeprefix("\N{BYTE ORDER MARK}".encode())
    try:
        label = msgspec.json.decode(data, type=Label)
        if label.format != FORMAT:
            raise Refused(_("This JSON file is not an export of a Ladderhouse competition."))
        if not 1 <= label.version <= VERSION:
            raise Refused(
                _("This export has format version %(theirs)s, and this site reads versions 1 to %(ours)s.")
                % {"theirs": label.version, "ours": VERSION}
            )
        archive = msgspec.json.decode(data, type=Archive)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Refused(_("The export is damaged: %(problem)s") % {"problem": printable(str(error))}) from None
    for problem in _problems(archive):
        raise Refused(_("The export is damaged: %(problem)s") % {"problem": problem})
    if archive.version == 1:
        _spell_out_first_rules(archive)
    return archive


def take_fingerprints(archive: Archive) -> list[int]:
    """A reversed match and its reversal share their content, so that they are known or new together."""
    keys = [fingerprint_key(player.name) for player in archive.players]
    outcomes = [fingerprint_key(outcome.name) for outcome in archive.outcomes]
    taker = Fingerprints()
    fingerprints: list[int] = []
    for event in archive.events:
        if event.reverses is not None:
            fingerprints.append(taker.take(f"reversal of {fingerprints[event.reverses]}"))
            continue
        sides = [([keys[each] for each in side.players], side.place, side.score) for side in event.sides]
        statistics = sorted((keys[player], tuple(each)) for player, each in (event.statistics or {}).items())
        outcome = None if event.outcome is None else outcomes[event.outcome]
        content = (event.at.astimezone(UTC), event.status, sides, outcome, statistics, event.amount)
        fingerprints.append(taker.take(msgspec.json.encode(content).decode()))
    return fingerprints


def with_distinct_names(archive: Archive) -> Archive:
    """An earlier release took names that differ only in width, or invisibly, for different players. They stay so."""
    names = distinct_names([player.name for player in archive.players])
    listed = {fingerprint_key(member): member for player in archive.players for member in player.roster}
    members = dict(zip(listed, distinct_names(list(listed.values())), strict=True))
    players = [
        replace(player, name=name, roster=tuple(members[fingerprint_key(each)] for each in player.roster))
        for player, name in zip(archive.players, names, strict=True)
    ]
    return replace(archive, players=players)


def _spell_out_first_rules(archive: Archive) -> None:
    """Version 1 had no limit on decay, and counted a forfeiter's score. Its seasons keep their numbers."""
    if archive.options.get("system") == "arena":
        archive.settings.setdefault("decay_season_limit", NO_LIMIT)
    if archive.tournament and archive.finished_at:
        archive.tournament.counts_forfeit_scores = True


def _problems(archive: Archive) -> Iterator[str]:
    for named in (archive.players, archive.outcomes):
        if len({fingerprint_key(each.name) for each in named}) < len(named):
            yield _("it lists one name twice.")
    if not all(tier.name.isprintable() and abs(tier.threshold) < 2**31 for tier in archive.tiers):
        yield _("a tier has an impossible name or threshold.")
    awaiting_reversal: set[int] = set()
    for index, event in enumerate(archive.events):
        try:
            if index and event.at < archive.events[index - 1].at:
                raise Refused(_("It is earlier than the event before it."))
            _check_event(archive, event, awaiting_reversal)
            _check_report(event)
        except Refused as refusal:
            yield _("event %(index)s: %(why)s") % {"index": index, "why": refusal}
        if event.status == "reversed":
            awaiting_reversal.add(index)
    if awaiting_reversal:
        yield _("event %(index)s is reversed, but no reversal follows it.") % {"index": min(awaiting_reversal)}
    yield from _tournament_problems(archive)
    if archive.finished_at and any(event.status in ("reported", "disputed") for event in archive.events):
        yield _("the season is finished, but has unsettled results.")


def _tournament_problems(archive: Archive) -> Iterator[str]:
    if archive.tournament:
        matches = [
            players_of(each.sides) if each.kind == "match" and each.status != "void" else None
            for each in archive.events
        ]
        yield from archive.tournament.problems(len(archive.players), matches)


def _check_report(event: Event) -> None:
    if event.report and (event.kind != "match" or not set(event.report.agreeing) <= set(range(len(event.sides)))):
        raise Refused(_("Only a match is reported, and only its own sides can agree with it."))


def _check_event(archive: Archive, event: Event, awaiting_reversal: set[int]) -> None:
    players = players_of(event.sides)
    if not players or min(players) < 0 or max(players) >= len(archive.players):
        raise Refused(_("It needs players from the list of players."))
    if abs(event.day.toordinal() - event.at.toordinal()) > 2:
        raise Refused(_("Its day does not fit its time."))
    is_freeze = event.kind in ("freeze", "suspension")
    filled = (event.outcome is not None, event.amount is not None, event.reverses is not None)
    if filled != (event.kind == "match", is_freeze or event.kind == "adjustment", event.kind == "reversal"):
        raise Refused(_("A match has an outcome, an adjustment or a freeze an amount, and a reversal a match."))
    if is_freeze and not 0 <= (event.amount or 0) <= date.max.toordinal():
        raise Refused(_("A freeze's amount is the number of the day on which it ends."))
    check_statistics(event.sides, event.statistics or {})
    if event.outcome is not None:
        check_sides(event.sides)
        if not 0 <= event.outcome < len(archive.outcomes):
            raise Refused(_("Its outcome is not in the list of outcome types."))
    elif event.reverses is not None:
        reversed_match = archive.events[event.reverses] if event.reverses in awaiting_reversal else None
        if reversed_match is None or event.status != "final" or event.sides != reversed_match.sides:
            raise Refused(_("It does not follow a reversed match of the same sides."))
        awaiting_reversal.remove(event.reverses)
    elif event.status not in ("final", "void") or event.sides != (Side((players[0],), place=1),):
        raise Refused(_("Any event but a match or a reversal is final or void, and has one player."))
