"""Rows that a known sheet has lost. A changed row looks like one lost and one new, so the organiser has to say."""

from collections.abc import Collection, Iterable, Sequence

from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.models import Competition, Event, Player
from league.models.imports import pack, unpack
from league.queries.imports import Recognition
from league.rules.importing import KEEP, REPLACE
from league.rules.sheets import Question
from league.services import history

MAX_LISTED = 10


def question(ids: Sequence[int]) -> Question:
    count = len(ids)
    problem = ngettext(
        "This sheet was imported before, but %(count)s of its rows has since been changed or deleted:",
        "This sheet was imported before, but %(count)s of its rows have since been changed or deleted:",
        count,
    ) % {"count": f"{count:,}"}
    listed = _describe(ids[:MAX_LISTED]) + ["…"] * (count > MAX_LISTED)
    advice = _(
        "Use --changed-rows replace to remove those matches and follow the sheet, "
        "or --changed-rows keep to keep them and add the new rows as well."
    )
    answers = {
        REPLACE: _("Follow the sheet: remove those matches, and add the new rows"),
        KEEP: _("Keep those matches, and add the new rows as well"),
    }
    return Question("\n".join([problem, *listed, advice]), option="changed_rows", choices=answers)


def settle(competition: Competition, recognition: Recognition, removed: Collection[int]) -> None:
    """Remove these events and keep those of the other lost rows. Neither is asked about again. Call under the lock."""
    lost = recognition.lost
    history.remove(competition, sorted(removed), _("Import"))
    for each in recognition.imports:
        rows = dict(zip(unpack(each.fingerprints), unpack(each.event_ids), strict=True))
        if gone := rows.keys() & lost.keys():
            kept = {fingerprint: pk for fingerprint, pk in rows.items() if pk not in removed}
            each.fingerprints, each.event_ids, each.size = pack(list(kept)), pack(list(kept.values())), len(kept)
            each.dropped = pack([*unpack(each.dropped), *(gone & kept.keys())])
            each.save()


def _describe(ids: Iterable[int]) -> list[str]:
    events = Event.objects.filter(pk__in=ids).order_by("at", "pk")
    players = Player.objects.in_bulk([pk for event in events for pk in event.player_ids])
    lines = []
    for event in events:
        sides = [" + ".join(players[pk].name for pk in side.players if pk in players) for side in event.sides]
        score = "–".join(str(side.score) for side in event.sides if side.score is not None)
        lines.append(", ".join(filter(None, [date_format(event.played_on), " – ".join(sides), score])))
    return lines
