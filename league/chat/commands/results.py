"""Reporting a result, and the one message that follows it from then on."""

from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.models import AnonymousUser, User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext

from league.arrangements.tags import when
from league.challenges.queries import is_challenge_ladder, moves_in
from league.chat.commands.context import Command, Context, Mistyped, keep, link, mentions, say, take
from league.chat.models import Channel, Post
from league.chat.rules.lineups import ME, Typed, read_match_number, read_names, read_result
from league.chat.rules.messages import Button, Incoming, Line, Message, Strong, Table, action, fill, joined
from league.chat.services import members, posts
from league.chat.services.direct_messages import is_reporters_side, verdict_buttons
from league.core.models import Competition, Event, Match, Player
from league.core.queries.match_workings import as_rated
from league.core.queries.permissions import can_see, visible_competitions
from league.core.queries.results import Listed, listed_across
from league.core.rules.notation import is_non_finish, parse_line, parse_score
from league.core.rules.scores import Scored, places_of, unusual
from league.core.services.locks import require_open, require_rated
from league.core.services.matches import Result
from league.core.services.validation import check_entrants
from league.core.views.wording.shared import signed
from league.queues.models import Lobby
from league.reporting.models import Report
from league.reporting.queries.opponents import fairest_teams
from league.reporting.queries.reporters import Reporter
from league.reporting.queries.reports import Case, case_of, sides_in_words, twins_of
from league.reporting.rules import ASKS_OPPONENTS
from league.reporting.services.confirmations import confirm_result, contest_result, current_case
from league.reporting.services.disputes import uphold_result
from league.reporting.services.reports import report_result, withdraw_report
from ratings.errors import NotAllowed, Refused
from ratings.events import Side, players_of
from ratings.state import Cause

MOST_IN_TEAMS = 16
TEAMS_LAST = timedelta(days=1)
# By the number in a button: the first side won, the second did, or neither.
PLACES = ((1, 2), (2, 1), (1, 1))


def report(context: Context) -> Message:
    typed = read_result(context.arguments)
    if not (typed.score or typed.places or len(typed.sides) > 2):
        raise Mistyped
    lobbys = None if any(typed.sides) else _match_in_play(context)
    players = _own_side_first(context, lobbys) if lobbys else line_ups(context, typed)
    sides = scored(context.competition, players, typed)
    if doubt := unusual(sides, context.competition.ruleset.scoring):
        context.ask(say(_in_words(context.competition, sides), doubt), _("Yes, report it"))
    return _report(context, sides, lobbys)


def _match_in_play(context: Context) -> Match | None:
    """Players whom a queue has matched need not name each other."""
    lobby = live_lobby(context.competition, context.player)
    return context.match(lobby.match_id) if lobby and lobby.match_id else None


def live_lobby(competition: Competition, player: Player) -> Lobby | None:
    return Lobby.objects.filter(queue__competition=competition, seats__player=player, seats__live=True).first()


def _own_side_first(context: Context, match: Match) -> list[list[int]]:
    sides = [list(side.players) for side in match.sides]
    return sorted(sides, key=lambda side: context.player.pk not in side)


def line_ups(context: Context, typed: Typed) -> list[list[int]]:
    """The sender is on the first side, unless they are named or it is as large as the second without them."""
    named = list(typed.sides)
    if len(named) == len(named[0]) == 1:
        named.insert(0, [ME])
    if len(named) < 2 or not all(named[1:]):
        raise Mistyped
    sides = [[context.find(each) for each in side] for side in named]
    if len(sides[0]) < len(sides[1]) and not any(context.player in side for side in sides):
        sides[0].insert(0, context.player)
    if not sides[0]:
        raise Mistyped
    return [[each.pk for each in context.entrant(side)] for side in sides]


def scored(competition: Competition, players: Sequence[Sequence[int]], typed: Typed) -> list[Side]:
    """Three sides or more have a score each, or else are in the order in which they finished."""
    scoring = competition.ruleset.scoring
    scores: Sequence[Scored | tuple[None, None]] = [(None, None)] * len(players)
    if typed.score and len(players) == 2:
        scores = parse_line(typed.score, scoring)
    elif typed.score:
        figures = [each.rstrip(",") for each in typed.score.split()]
        scores = [(None, None) if is_non_finish(each) else (parse_score(each), None) for each in figures]
    places = places_of(scores, scoring) if typed.score else typed.places or range(1, len(players) + 1)
    if len(places) != len(players):
        raise Mistyped
    return [Side(tuple(each), place, *score) for each, place, score in zip(players, places, scores, strict=True)]


def _report(context: Context, sides: Sequence[Side], scheduled: Match | None = None) -> Message:
    competition = context.competition
    # `Context.find` gives only those who are in the competition or in the chat.
    reporter = Reporter(context.organiser if context.is_organiser else context.user, is_vetted=True)
    twins = [] if scheduled else twins_of(competition, sides, None, reporter)
    for twin in twins[:1]:
        words = _("Somebody else has just reported the same result, as match %(id)s.") % {"id": twin.pk}
        case = current_case(twin, reporter.user)
        context.ask(Message([words], buttons=verdict_buttons(case)[: case.can_confirm]), _("This is another match"))
    match = report_result(competition, Result(sides), reporter, scheduled, [each.pk for each in twins])
    posts.show(context.channel, Post.RESULT, match.pk)
    words = _("Recorded: %(result)s.") if match.counts else _("Reported: %(result)s.")
    buttons = [] if match.counts else [Button(_("Withdraw"), action("withdraw", match.pk))]
    return Message([words % {"result": _in_words(competition, match.sides)}], buttons=buttons)


def _in_words(competition: Competition, sides: Sequence[Side]) -> str:
    return sides_in_words(sides, competition.ruleset.scoring)


def teams(context: Context) -> Message:
    competition, named = context.competition, read_names(context.arguments)
    require_open(competition)
    require_rated(competition)
    if len(named) > MOST_IN_TEAMS:
        raise Refused(_("Teams can be made from at most %(limit)s players.") % {"limit": MOST_IN_TEAMS})
    players = list(dict.fromkeys(map(context.find, named)))
    if len(players) % 2 and context.player not in players:
        players.insert(0, context.player)
    if len(players) % 2 or len(players) < 4:
        raise Mistyped
    check_entrants(competition, [each.pk for each in players], {each.pk: each for each in players})
    fairest = fairest_teams(competition, players)
    ids = [[each.pk for each in team] for team in fairest]
    lines: list[Line] = [
        (Strong(_("Team %(number)s") % {"number": number}), ": ", " + ".join(map(str, team)))
        for number, team in enumerate(fairest, 1)
    ]
    buttons = _ending_buttons(competition, ids, "played", keep(context.incoming, ids, TEAMS_LAST))
    hint = _("To give the score, type /ladder report with one team, “vs”, the other team and the score.")
    return Message([*lines, hint], buttons=buttons, is_public=True)


def result_buttons(match: Match) -> list[Button]:
    """For reporting a scheduled match with one tap. There are none if its rules need a score."""
    return _ending_buttons(match.competition, [side.players for side in match.sides], "won", match.pk)


def _ending_buttons(competition: Competition, players: Sequence[Sequence[int]], name: str, key: int) -> list[Button]:
    buttons = []
    for ending, label in enumerate(
        [_("Team 1 won"), _("Team 2 won"), pgettext("a match that nobody won", "Draw")] if len(players) == 2 else []
    ):
        try:
            competition.ruleset.engine.check(_ended(players, ending))
        except Refused:
            continue
        if PLACES[ending] != (1, 1) or competition.ruleset.scoring.draws:
            buttons.append(Button(label, action(name, key, ending)))
    return buttons


def _ended(players: Sequence[Sequence[int]], ending: int) -> list[Side]:
    return [Side(tuple(each), place) for each, place in zip(players, PLACES[ending], strict=True)]


def report_teams(context: Context, key: int, ending: int) -> Message:
    return _report(context, _ended(take(context.incoming, key), ending))


def report_scheduled(context: Context, pk: int, ending: int) -> Message:
    match = context.match(pk)
    return _report(context, _ended([side.players for side in match.sides], ending), match)


def confirm(context: Context, pk: int, version: int) -> Message:
    match = context.match(pk)
    if context.competition.confirmation == Competition.Confirmation.STAFF and context.is_organiser:
        uphold_result(match, context.organiser, version)
    elif not confirm_result(match, context.user, version).counts:
        posts.refresh(Post.RESULT, [pk])
    return say(_("You have confirmed it."))


def contest(context: Context, pk: int, reason: str = "") -> Message:
    match, user = context.match(pk), context.user
    case = current_case(match, user)
    if case.can_withdraw:
        words = _("You reported this result. If it is wrong, withdraw it and report it again.")
        return Message([words], buttons=[Button(_("Withdraw"), action("withdraw", pk))])
    if is_reporters_side(case):
        raise NotAllowed(_("Your side reported this result. It is for an opponent to confirm or contest it."))
    contest_result(match, user, reason or _("Contested in the chat."))
    return say(_("You have contested it. An organiser will decide."))


def contest_with_reason(context: Context) -> Message:
    pk, reason = read_match_number(context.arguments)
    if pk is None:
        raise Mistyped
    return contest(context, pk, reason)


def withdraw(context: Context, pk: int) -> Message:
    withdraw_report(context.match(pk), context.user)
    return Message([_("You have withdrawn it.")], replaces=True)


def direct_channel(incoming: Incoming, pk: int) -> Channel | None:
    """An unsaved channel for a tap in a direct message, which shows only what the sender's account may see."""
    user: User | None = members.account_of(incoming.platform, incoming.sender.uid)
    match = Match.objects.filter(pk=pk).select_related("competition").first()
    if user and match and can_see(user, match.competition):
        return Channel(platform=incoming.platform, competition=match.competition)
    return None


def result_message(channel: Channel, pk: int) -> Message:
    if not (case := case_of(Event(pk=pk), AnonymousUser())):
        return Message([_("That match has been removed.")], is_public=True)
    match = case.match
    [listed] = listed_across([match])
    words = sides_in_words(match.sides, match.competition.ruleset.scoring, scheduled=match.is_scheduled)
    heading = (Strong(words), " · ", link(_("Match %(id)s") % {"id": pk}, match.get_absolute_url()))
    lines, table = [heading, *_status(channel, case)], None
    if match.status == Event.Status.FINAL:
        rated = as_rated(listed, visible_competitions(AnonymousUser()))
        if (owed := rated.competition.owed) and owed.since <= match.at:
            lines.append(_("The ratings are being recalculated."))
        else:
            table = _changes(rated)
        if is_challenge_ladder(match.competition):
            lines += [f"{player}: {move}" for player, _move, move in moves_in(match.competition, match)]
    return Message(lines, table, verdict_buttons(case), is_public=True)


def _status(channel: Channel, case: Case) -> list[Line]:
    match = case.match
    if case.ending == Report.Ending.WITHDRAWN or match.is_scheduled:
        return [_("This result has been withdrawn.")]
    if match.is_void:
        return [_("This match has been voided.")]
    if match.status == Event.Status.DISPUTED or case.disputes:
        return [_("This result has been contested. An organiser will decide.")]
    if match.counts:
        return []
    lines: list[Line] = [_("Waiting for an organiser to confirm it.")]
    if match.competition.confirmation in ASKS_OPPONENTS:
        asked = players_of([side for index, side in enumerate(match.sides) if index not in case.agreeing])
        names = joined(mentions(channel, Player.objects.filter(pk__in=asked).order_by("key")).values())
        lines = [fill(_("Waiting for %(names)s to confirm it."), names=names)]
    if case.final_at:
        lines.append(_("It will count from %(when)s unless someone contests it.") % {"when": when(case.final_at)})
    return lines


def _changes(match: Listed) -> Table | None:
    entries = {each.player: each for each in match.entries if each.cause == Cause.MATCH}
    ordered = (player for side in sorted(match.sides, key=lambda side: side.place) for player in side.players)
    rows = [
        (player.name, signed(entry.change), str(entry.after)) for player in ordered if (entry := entries.get(player.pk))
    ]
    return Table((_("Player"), _("Change"), _("Rating")), rows) if rows else None


COMMANDS = {
    "report": Command(
        report,
        "report @bo 11-7",
        gettext_lazy("Report a result, with your score first. For doubles: @cy vs @bo @di 6-4 6-3"),
        writes=True,
    ),
    "teams": Command(teams, "teams @ada @bo @cy @di", gettext_lazy("Make the fairest teams"), writes=True),
    "contest": Command(
        contest_with_reason, "contest 12 it was 11-9", gettext_lazy("Contest a result, and say why"), writes=True
    ),
}
BUTTONS = {
    "confirm": confirm,
    "contest": contest,
    "withdraw": withdraw,
    "played": report_teams,
    "won": report_scheduled,
}
DIRECT_BUTTONS = ("confirm", "contest")
POSTS = {Post.RESULT: result_message}
