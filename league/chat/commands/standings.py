"""The commands that only read. They show the channel's competition, and of any other only what a stranger sees."""

from html import unescape

from django.utils.formats import localize
from django.utils.html import strip_tags
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext

from league.arrangements.queries.people import agenda
from league.arrangements.tags import against, when
from league.challenges.models import Challenge
from league.challenges.queries import Place, open_challenges
from league.chat.commands.context import Command, Context, Mistyped, link, say
from league.chat.commands.entries import answer_buttons
from league.chat.rules.lineups import ME, read_names
from league.chat.rules.messages import Button, Line, Message, Strong, Table
from league.chat.services.direct_messages import verdict_buttons
from league.core.labels import stock_name
from league.core.models import Competition, Event, Player
from league.core.queries.head_to_head import rivalry
from league.core.queries.match_workings import report_for
from league.core.queries.permissions import selves_of
from league.core.queries.results import listed_by_id, shown_history_of
from league.core.queries.rows import Row
from league.core.queries.standings import recent_form, standings_of
from league.core.views.wording.explanations import explanations
from league.core.views.wording.shared import signed
from league.infra.humanize import ordinal
from league.reporting.queries.inbox import to_confirm
from league.reporting.queries.reports import cases, sides_in_words
from ratings.errors import Refused
from ratings.events import DRAW, LOSS, WIN

ROWS_SHOWN = 15
MOST_LISTED = 5


def table(context: Context) -> Message:
    """`table 2` is the second page."""
    competition, page = _opened(context), context.arguments or "1"
    if not (page.isdecimal() and len(page) < 6 and int(page)):
        raise Mistyped
    heading = (link(competition.name, competition.get_absolute_url()),)
    if not (rows := standings_of(competition)[(int(page) - 1) * ROWS_SHOWN : int(page) * ROWS_SHOWN]):
        return say(heading, _("Nobody has played yet.") if int(page) == 1 else _("The table is not that long."))
    facts = [row.facts() for row in rows]
    headings = {"group": _("Group"), "rank": "#", "name": _("Name"), "rating": _("Rating"), "points": _("Points")}
    shown = [name for name in headings if name == "rank" or any(each.get(name) is not None for each in facts)]
    cells = [[*(_cell(each[name]) for name in shown), "{won}–{drawn}–{lost}".format_map(each)] for each in facts]
    return Message([heading], Table([*(headings[name] for name in shown), _("W–D–L")], cells), is_public=True)


def _cell(value: object) -> str:
    return "–" if value is None else str(localize(value))


def profile(context: Context) -> Message:
    [row] = _rows(context, _named(context))
    facts, letters = row.facts(), {WIN: pgettext("won", "W"), DRAW: pgettext("drew", "D"), LOSS: pgettext("lost", "L")}
    figures = [ordinal(row.rank) if row.rank else _("Not ranked"), stock_name(str(facts.get("tier") or ""))]
    if context.competition.is_rated:
        figures.append(_("rating %(rating)s") % {"rating": row.rating})
    elif "points" in facts:
        figures.append(_("points: %(points)s") % {"points": _cell(facts["points"])})
    form = recent_form(context.competition, [row.player.pk])[row.player.pk]
    return say(
        (link(row.player.name, row.player.get_absolute_url()), ": ", ", ".join(map(str, filter(None, figures)))),
        _("Played %(played)s, won %(won)s, drawn %(drawn)s, lost %(lost)s.") % facts,
        *([_("Form: %(form)s") % {"form": " ".join(letters.get(each, "·") for each in form)}] if form else []),
    )


def head_to_head(context: Context) -> Message:
    named = read_names(context.arguments)
    if not 1 <= len(named) <= 2:
        raise Mistyped
    players = [context.entrant([context.find(each)])[0] for each in [ME, *named][-2:]]
    if players[0] == players[1]:
        raise Mistyped
    first, second = _rows(context, *players)
    past = rivalry(context.competition, first, second, context.sources)
    heading = _("%(first)s v %(second)s") % {"first": first.player, "second": second.player}
    lines: list[Line] = [(Strong(heading),)]
    if past.against.played:
        lines.append(
            _("%(name)s has won %(won)s, drawn %(drawn)s and lost %(lost)s.")
            % {"name": first.player, **vars(past.against)}
        )
    else:
        lines.append(_("They have not played against each other."))
    if past.together.played:
        lines.append(_("Together they have won %(won)s, drawn %(drawn)s and lost %(lost)s.") % vars(past.together))
    lines += [
        f"{when(each.event.at)}: {sides_in_words(each.event.sides, each.competition.ruleset.scoring)}"
        for each in past.meetings[:MOST_LISTED]
    ]
    return Message(lines, is_public=True)


def why(context: Context) -> Message:
    competition, player = context.competition, _named(context)
    [row] = _rows(context, player)
    if isinstance(row, Place):
        return say(row.last_move or _("%(name)s has not moved yet.") % {"name": player})
    if not competition.is_rated:
        return say(_("%(name)s has no ratings.") % {"name": competition})
    if competition.recalculating:
        return say(_("The ratings are being recalculated. Try again when that has finished."))
    latest = shown_history_of(player.pk, competition).filter(event__status__in=Event.COUNTED)
    [last] = listed_by_id(competition, list(latest.values_list("event", flat=True)[:1]))
    figures = {"name": player, "change": signed(last.changes.get(player.pk, 0))}
    if not last.is_match:
        causes = {
            Event.Kind.ADJUSTMENT: _("%(name)s got %(change)s from an organiser's adjustment."),
            Event.Kind.REVERSAL: _("%(name)s got %(change)s when a match was voided."),
        }
        other = _("%(name)s got %(change)s from a match in another competition.")
        return say(causes.get(Event.Kind(last.event.kind), other) % figures)
    words = sides_in_words(last.event.sides, competition.ruleset.scoring)
    lines: list[Line] = [
        (Strong(_("%(name)s got %(change)s") % figures), ": ", link(words, last.event.get_absolute_url()))
    ]
    for each in explanations(last, report_for(context.user, last)):
        if each.player == player:
            steps = (*each.earlier, *each.steps, *each.later)
            lines += [(_plain(step.text), *((" ", Strong(step.figure)) if step.figure else ())) for step in steps]
    return say(*lines)


def _plain(text: str) -> str:
    return unescape(strip_tags(text)) if isinstance(text, SafeString) else text


def next_matches(context: Context) -> Message:
    competition, selves = context.competition, selves_of(context.user)
    coming = agenda(context.user, selves, Competition.objects.filter(pk=competition.pk))
    lines: list[Line] = [
        (each.text, " · ", link(each.button, each.address))
        for each in coming.errands[:MOST_LISTED]
        if each.competition == competition
    ]
    for plan in coming.plans[:MOST_LISTED]:
        facts = [when(plan.starts_at) if plan.starts_at else _("No time yet"), plan.where]
        if plan.shows_deadline and plan.deadline:
            facts.append(_("Play by %(deadline)s") % {"deadline": when(plan.deadline)})
        lines.append((Strong(_("Against %(name)s") % {"name": against(plan)}), ": ", " · ".join(filter(None, facts))))
    question, buttons = _first_question(context, selves)
    lines += question
    return Message(
        lines or [_("You have no match to play in %(name)s just now.") % {"name": competition}], None, buttons
    )


def _first_question(context: Context, selves: list[int]) -> tuple[list[Line], list[Button]]:
    """What began on the site can be answered here, since a player without an account cannot follow the links."""
    competition = context.competition
    waiting = to_confirm(context.user, selves).filter(competition=competition).order_by("at", "pk")
    for case in cases(waiting[:1], context.user, selves):
        result = sides_in_words(case.match.sides, competition.ruleset.scoring)
        return [(Strong(_("Is this right? %(result)s") % {"result": result}),)], verdict_buttons(case)
    for challenge in open_challenges(competition).filter(defender__in=selves, state=Challenge.State.WAITING)[:1]:
        return [], answer_buttons(challenge)
    return [], []


def _opened(context: Context) -> Competition:
    if context.competition.is_draft:
        raise Refused(_("%(name)s has not started yet.") % {"name": context.competition})
    return context.competition


def _named(context: Context) -> Player:
    """The sender, unless they name somebody else."""
    named = read_names(context.arguments) or [ME]
    if len(named) > 1:
        raise Mistyped
    return context.entrant([context.find(named[0])])[0]


def _rows(context: Context, *players: Player) -> list[Row]:
    rows = standings_of(_opened(context)).of([each.pk for each in players])
    for player in players:
        if player.pk not in rows:
            # The name of someone who plays only elsewhere may be private.
            own = player == context.player
            raise Refused(_("You have no result here yet.") if own else _("They have no result here yet."))
    return [rows[each.pk] for each in players]


COMMANDS = {
    "table": Command(table, "table", gettext_lazy("Show the standings")),
    "me": Command(profile, "me", gettext_lazy("Show your rank and record"), is_personal=True),
    "vs": Command(head_to_head, "vs @bo", gettext_lazy("Show your record against someone"), is_personal=True),
    "why": Command(why, "why", gettext_lazy("Explain your last change"), is_personal=True),
    "next": Command(next_matches, "next", gettext_lazy("List your next matches"), is_personal=True),
}
