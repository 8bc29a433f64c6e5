"""The pieces of a knockout or a cross table, which a template would take seconds to repeat thousands of times."""

from collections.abc import Sequence
from datetime import datetime, time
from functools import partial

from django import template
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext, pgettext

from league.core.models import Competition, Player
from league.core.queries.competitions import cached_by_revision
from league.core.queries.courts import court_in_words
from league.core.rules.initials import fill_number, initials
from league.core.rules.notation import write_score
from league.core.rules.sports import Scoring
from league.core.views.access import visible_to
from league.tournaments.labels import REASONS
from league.tournaments.queries import boxes, open_fixtures, qualifiers
from league.tournaments.queries.diagram import SIZES, Cell, Place
from league.tournaments.queries.games import Game
from league.tournaments.queries.placings import Placings
from league.tournaments.queries.rounds import fixture_extras, stages
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import cards_of
from league.tournaments.rules.formats.boxes import has_boxes
from league.tournaments.rules.tables import Meeting
from league.tournaments.views.table_words import (
    columns_for,
    split_in_words,
    write_difference,
    write_totals,
)
from league.tournaments.views.wall_chart import colour_mark, has_wall_chart
from ratings.events import DRAW, LOSS, WIN

register = template.Library()

LINE_HEIGHT = SIZES.box_height // 2
DIGIT_WIDTH = 8
MOST_MEETINGS_IN_A_CELL = 4
MOST_UPCOMING = 5
register.filter("court", court_in_words)
register.filter("difference", write_difference)
register.filter("totals", write_totals)
register.filter(open_fixtures.next_step)
register.filter(open_fixtures.loose_ends)
register.filter(has_boxes)
register.filter(qualifiers.has_other_stage)
register.simple_tag(qualifiers.drifts_for)
register.simple_tag(boxes.box_drifts_for)


@register.simple_tag
def colour(competition: Competition, is_first: bool) -> str:
    return colour_mark(competition.ruleset.scoring, is_first)


@register.filter
def start(moment: datetime | None) -> str:
    """When a fixture starts. Midnight stands for the whole day."""
    if moment is None:
        return ""
    local = timezone.localtime(moment)
    return date_format(local, gettext("D j M") if local.time() == time.min else gettext("D j M, H:i"))


@register.simple_tag
def bracket_cell(cell: Cell, linked: bool) -> str:
    label = " · ".join(filter(None, [str(cell.number), cell.note, start(cell.starts_at), cell.court]))
    caption = format_html('<text class="caption" x="2" y="-5">{}</text>', label)
    if linked and cell.match:
        caption = format_html('<a href="{}">{}</a>', reverse("match", args=[cell.match]), caption)
    lines = ([_line(cell, place, index * LINE_HEIGHT, linked)] for index, place in enumerate(cell.places))
    return format_html(
        '<g id="tie-{}" class="tie {}" transform="translate({} {})"><use href="#tie-frame"/>{}{}</g>',
        *(cell.number, cell.look, cell.x, cell.y, caption, format_html_join("", "{}", lines)),
    )


@register.filter
def cross_cell(meetings: Sequence[Meeting] | None, scoring: Scoring) -> str:
    if meetings is None:
        return format_html('<td class="{}"></td>', "own")
    if len(meetings) > MOST_MEETINGS_IN_A_CELL:
        verdicts = [each.verdict for each in meetings]
        record = "–".join(str(verdicts.count(each)) for each in (WIN, DRAW, LOSS))
        mark = _forfeit_mark() if any(each.result.is_forfeit for each in meetings) else ""
        return format_html(
            '<td><span><abbr title="{}">{}</abbr>{}</span></td>', gettext("Won, drawn, lost"), record, mark
        )
    return format_html("<td>{}</td>", format_html_join("", "{}", ([_meeting(each, scoring)] for each in meetings)))


@register.simple_tag
def box_cell(meetings: Sequence[Meeting] | None, games: Sequence[Game], competition: Competition) -> str:
    """A gap leads to its match, where the players can arrange it and report it."""
    if not games or competition.is_finished:
        return cross_cell(meetings, competition.ruleset.scoring)
    played = format_html_join("", "{}", ([_meeting(each, competition.ruleset.scoring)] for each in meetings or ()))
    looks = {True: (gettext("Still to play"), "\N{NO-BREAK SPACE}"), False: (gettext("Unconfirmed"), "?")}
    links = ((reverse("match", args=[game.id]), *looks[game.is_scheduled]) for game in games)
    gaps = format_html_join("", '<a class="gap" href="{}" aria-label="{}">{}</a>', links)
    return format_html("<td>{}{}</td>", played, gaps)


@register.filter("initials")
def column_heading(name: str) -> str:
    words = name.split()
    return words[0][0] + words[-1][0] if len(words) > 1 else name[:2]


@register.filter
def reason_in_words(reason: str) -> str:
    return str(REASONS[reason])


@register.simple_tag
def box_history(request: HttpRequest, competition: Competition, player: Player) -> str:
    spells = boxes.spells_of(player, competition, visible_to(request))
    return render_to_string("tournaments/spells.html", {"spells": spells})


@register.simple_tag
def entrant_summary(competition: Competition, player: Player) -> str:
    extras = fixture_extras(competition)
    draw = partial(_entrant_summary, competition, player, {each.name: each.value for each in extras})
    return cached_by_revision(competition, draw, "entrant", player.pk, *(each.version for each in extras))


def _entrant_summary(competition: Competition, player: Player, extras: dict[str, object]) -> str:
    tournament = Tournament(competition)
    row = next((row for row in Placings(tournament) if row.player == player), None)
    own = stages(tournament, player.pk)
    context: dict[str, object] = {
        "competition": competition,
        "player": player,
        "row": row,
        "split": row and split_in_words(row.line, tournament.ruleset.scoring),
        "columns": row and columns_for(tournament.ruleset, [row.line.tally]),
        "upcoming": [(stage, each) for stage in own for each in stage.entries if each.is_open][:MOST_UPCOMING],
    }
    if tournament.ruleset.scoring.first_side == "white" and has_wall_chart(tournament):
        turns = cards_of(tournament, [player.pk])[player.pk]
        context["colours"] = [each.is_first for each in turns if each.kind == "match" and each.verdict is not None]
    return render_to_string("tournaments/entrant.html", context | extras)


def _line(cell: Cell, place: Place, top: int, linked: bool) -> str:
    baseline = top + 19
    if place.entrant is None:
        return format_html('<text class="vacant" x="26" y="{}">{}</text>', baseline, place.text)
    words = format_html(
        '<title>{name}</title><rect y="{top}" width="{width}" height="{height}" rx="7"/>'
        '<text class="seed" x="13" y="{y}">{seed}</text>{avatar}'
        # A viewport of its own clips a name of unusually wide letters.
        '<svg x="52" y="{top}" width="{room}" height="{height}"><text y="19">{text}</text></svg>'
        '<text class="mark" x="{right}" y="{y}">{mark}</text>',
        **place._asdict(),
        avatar=_avatar(place, top),
        top=top,
        y=baseline,
        width=SIZES.box_width,
        height=LINE_HEIGHT,
        room=SIZES.box_width - 62 - DIGIT_WIDTH * max(2, len(place.mark)),
        right=SIZES.box_width - 8,
    )
    if not linked:
        return format_html('<g class="entrant {}">{}</g>', place.look, words)
    return format_html(
        '<a class="entrant {}" href="?follow={}#tie-{}">{}</a>', place.look, place.entrant, cell.number, words
    )


def _avatar(place: Place, top: int) -> str:
    """The core's `avatar`, in SVG."""
    if place.picture_url:
        return format_html('<image x="26" y="{}" width="20" height="20" href="{}"/>', top + 4, place.picture_url)
    return format_html(
        '<g class="face avatar-{}" aria-hidden="true">'
        '<circle cx="36" cy="{}" r="10"/><text x="36" y="{}">{}</text></g>',
        *(fill_number(place.name), top + 14, top + 17, initials(place.name)),
    )


def _forfeit_mark() -> str:
    return format_html('<abbr class="forfeit" title="{}">{}</abbr>', gettext("Forfeit"), pgettext("forfeit", "F"))


def _meeting(meeting: Meeting, scoring: Scoring) -> str:
    looks = {
        WIN: ("win", pgettext("won", "W")),
        DRAW: ("draw", pgettext("drew", "D")),
        LOSS: ("loss", pgettext("lost", "L")),
    }
    look, letter = looks[meeting.verdict]
    scores = [write_score(each, scoring) for each in (meeting.score_for, meeting.score_against)]
    text = letter if meeting.score_for is None or scoring.times else "–".join(scores)
    if meeting.result.is_forfeit:
        text = format_html("{}{}", text, _forfeit_mark())
    if meeting.result.id is None:
        return format_html('<span class="{}">{}</span>', look, text)
    return format_html('<a class="{}" href="{}">{}</a>', look, reverse("match", args=[meeting.result.id]), text)
