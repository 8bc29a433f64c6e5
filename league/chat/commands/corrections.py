"""An organiser's changes to a result. Each is shown to them first, with who would move."""

from dataclasses import replace

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from league.chat.commands.context import Command, Context, Mistyped, say
from league.chat.commands.results import line_ups, live_lobby, scored
from league.chat.rules.lineups import read_match_number, read_names, read_result
from league.chat.rules.messages import Line, Message, Table
from league.chat.services.members import admit
from league.core.models import Event, Match, Player
from league.core.queries.links import NO_SOURCES
from league.core.queries.previews import Change, who_would_move
from league.core.queries.results import history_of, results_of
from league.core.rules.previews import Position
from league.core.rules.scores import unusual
from league.core.services.matches import Result, edit_match, propose_edit
from league.core.services.voids import propose_void, undoing_later_matches, void_matches
from league.queues.services import substitutions
from league.reporting.queries.reports import sides_in_words
from league.reporting.services.confirmations import current_case
from league.reporting.services.disputes import correct_result, propose_as_final
from ratings.errors import Refused
from ratings.events import NO_DETAILS, players_of

MOVES_SHOWN = 10
STANDING = (Match.Status.FINAL, *Match.UNSETTLED)


def void(context: Context) -> Message:
    organiser = context.organiser
    pk, reason = read_match_number(context.arguments)
    if pk is None and reason:
        raise Mistyped
    match = _match(context, pk)
    change = propose_void(context.competition, [match.pk])
    facts = {"id": match.pk, "result": _in_words(match)}
    _preview(context, change, [_("Void match %(id)s, %(result)s?") % facts], _("Void it"))
    with undoing_later_matches(change, organiser):
        void_matches(context.competition, [match.pk], organiser, reason)
    return say(_("Match %(id)s is void.") % facts)


def correct(context: Context) -> Message:
    """Without names, the score is in the order in which the result is shown, which has the winner first."""
    _organiser = context.organiser
    pk, text = read_match_number(context.arguments)
    typed, match = read_result(text), _match(context, pk)
    if not (typed.score or typed.places or len(typed.sides) > 2):
        raise Mistyped
    shown = [side.players for side in sorted(match.sides, key=lambda side: side.place)]
    sides = scored(context.competition, line_ups(context, typed) if any(typed.sides) else shown, typed)
    # Whoever was at home stays at home, and neutral ground stays neutral.
    order = {player: index for index, side in enumerate(match.sides) for player in side.players}
    sides.sort(key=lambda side: min((order[each] for each in side.players if each in order), default=0.5))
    if (match.sides[0].details or NO_DETAILS).neutral:
        sides = [side._replace(details=(side.details or NO_DETAILS)._replace(neutral=True)) for side in sides]
    statistics = {pk: each for pk, each in (match.statistics or {}).items() if pk in players_of(sides)}
    return _edit(context, match, Result(sides, statistics=statistics))


def substitute(context: Context) -> Message:
    """Without a match's number, it is in the player's lobby, or else in their latest result."""
    organiser = context.organiser
    pk, text = read_match_number(context.arguments)
    if len(named := read_names(text)) != 2:
        raise Mistyped
    leaver, newcomer = (context.entrant([context.find(each)])[0] for each in named)
    if (lobby := live_lobby(context.competition, leaver)) and pk in (None, lobby.match_id):
        substitutions.seat_to_fill(lobby, leaver, newcomer)
        facts = {"leaver": leaver, "newcomer": newcomer, "lobby": lobby.pk}
        context.ask(say(_("Put %(newcomer)s in place of %(leaver)s in lobby %(lobby)s?") % facts), _("Change it"))
        if newcomer.user:
            admit(newcomer.user, context.competition)
        substitutions.substitute(lobby, leaver, newcomer, organiser)
        return say(_("%(newcomer)s has taken the place of %(leaver)s.") % facts)
    match = _match(context, pk, leaver)
    if leaver.pk not in match.player_ids:
        raise Refused(_("%(name)s did not play in match %(id)s.") % {"name": leaver, "id": match.pk})
    swap = {leaver.pk: newcomer.pk}
    sides = [side._replace(players=tuple(swap.get(each, each) for each in side.players)) for side in match.sides]
    statistics = {swap.get(player, player): each for player, each in (match.statistics or {}).items()}
    return _edit(context, match, Result(sides, statistics=statistics))


def _edit(context: Context, match: Match, result: Result) -> Message:
    """Correcting a result that is reported or contested also settles it."""
    if match.is_scheduled:
        raise Refused(_("Match %(id)s has no result yet. Report it first.") % {"id": match.pk})
    organiser, scoring = context.organiser, context.competition.ruleset.scoring
    is_unsettled = current_case(match, organiser).is_unsettled
    change = (propose_as_final if is_unsettled else propose_edit)(match, result)
    facts = {"id": match.pk, "was": _in_words(match), "result": sides_in_words(result.sides, scoring)}
    lines = [_("Change match %(id)s from %(was)s to %(result)s?") % facts, unusual(result.sides, scoring)]
    _preview(context, change, [each for each in lines if each], _("Change it"))
    with undoing_later_matches(change, organiser):
        (correct_result if is_unsettled else edit_match)(match, result, organiser)
    return say(_("Match %(id)s is now %(result)s.") % facts)


def _match(context: Context, pk: int | None, player: Player | None = None) -> Match:
    """Without a number, it is the latest result, or the player's latest."""
    if pk is None and player:
        theirs = history_of(player.pk, context.competition).filter(
            event__kind=Event.Kind.MATCH, event__status__in=STANDING
        )
        pk = theirs.values_list("event", flat=True).first()
    elif pk is None:
        pk = results_of(context.competition, STANDING, NO_SOURCES).values_list("pk", flat=True).first()
    if pk is None:
        raise Refused(_("There is no result to change."))
    return context.match(pk)


def _in_words(match: Match) -> str:
    return sides_in_words(match.sides, match.competition.ruleset.scoring, scheduled=match.is_scheduled)


def _preview(context: Context, change: Change, lines: list[Line], label: str) -> None:
    if change.is_slow():
        raise Refused(_("That match is too far back to preview here. Change it in the admin."))
    preview = who_would_move(change)
    rows = [(each.player.name, _position(each.old), _position(each.new)) for each in preview.moves[:MOVES_SHOWN]]
    if others := preview.left_out + len(preview.moves) - len(rows):
        words = ngettext("%(count)s other would move too.", "%(count)s others would move too.", others)
        lines.append(words % {"count": others})
    if count := len(preview.undone):
        words = ngettext("%(count)s later match would be voided.", "%(count)s later matches would be voided.", count)
        lines.append(words % {"count": count})
    question = say(*lines) if rows else say(*lines, _("Nobody would move."))
    context.ask(replace(question, table=Table((_("Name"), _("Now"), _("After")), rows) if rows else None), label)


def _position(position: Position | None) -> str:
    """A challenge ladder has ranks and no ratings, and a newcomer has a rating and no rank."""
    if position is None:
        return "–"
    if not position.rank:
        return f"{position.rating:g}"
    return f"{position.rating:g} #{position.rank}" if position.rating else f"#{position.rank}"


COMMANDS = {
    "void": Command(void, "void 12", gettext_lazy("Void a match"), writes=True, is_for_organisers=True),
    "correct": Command(
        correct, "correct 12 @ada vs @bo 11-9", gettext_lazy("Correct a result"), writes=True, is_for_organisers=True
    ),
    "sub": Command(
        substitute,
        "sub 12 @bo @cy",
        gettext_lazy("Put the second player in place of the first"),
        writes=True,
        is_for_organisers=True,
    ),
}
