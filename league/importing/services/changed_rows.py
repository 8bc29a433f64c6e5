"""Rows that have gone from an imported sheet.

An edited row looks like one lost and one new, so the organiser decides.
"""

from collections.abc import Sequence, Set

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from league.core.models import Competition
from league.core.services import history
from league.importing.models import Import, pack
from league.importing.queries.imports import describe_matches
from league.importing.rules.report import KEEP, MAX_LISTED, REPLACE, SEPARATE, Asked


def question(ids: Sequence[int], answer: str | None, kind: str) -> Asked:
    count = len(ids)
    problem = ngettext(
        "This sheet was imported before, but %(count)s of its rows has since been changed or deleted:",
        "This sheet was imported before, but %(count)s of its rows have since been changed or deleted:",
        count,
    ) % {"count": f"{count:,}"}
    lines = [problem, *describe_matches(ids[:MAX_LISTED]).values(), *"…" * (count > MAX_LISTED)]
    lines.append(
        _(
            "Use --changed-rows replace to remove those matches and follow the sheet, "
            "or --changed-rows keep to keep them and add the new rows as well."
        )
    )
    answers = {
        REPLACE: _("Follow the sheet: remove those matches, and add the new rows"),
        KEEP: _("Keep those matches, and add the new rows as well"),
    }
    if kind == Import.Kind.DATELESS:
        lines.append(_("If it is another sheet after all, use --changed-rows separate to count every row of it."))
        answers[SEPARATE] = _("This is another sheet: keep those matches, and count every row of it")
    answer = answer if answer in answers else None
    return Asked(message="\n".join(lines), option="changed_rows", answers=answers, answer=answer)


def remove(competition: Competition, imports: Sequence[Import], ids: Set[int]) -> None:
    """Take these events out of the history, and out of the imports that added them. Call under the lock."""
    history.remove(competition, sorted(ids), gettext_noop("Import"))
    for each in imports:
        if not ids.isdisjoint(rows := each.added):
            left = {pk: fingerprint for pk, fingerprint in rows.items() if pk not in ids}
            each.fingerprints, each.event_ids, each.size = pack(list(left.values())), pack(list(left)), len(left)
            each.save()
