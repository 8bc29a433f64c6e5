"""Finding the text that players see, and writing it to the catalogues."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import write_po
from django.utils.translation import templatize, to_locale

from league.infra import catalogues
from league.infra.environment import INSTALLED, PACKAGE

# Only organisers, operators and programs read what is under these names, so it stays in English.
NOT_FOR_PLAYERS = re.compile(
    r"""
      /admin[/._] | /api[/.] | /(backups|importing|management|merging|migrations|what_if)/
    | league/(
          infra/(?!humanize|rate_limits|db/diagnosis)
        | chat/platforms/(?!replies|layout|discord_server)
        | core/forms/(competitions|disciplines|ratings|rules)
        | core/models/(competition_options|discipline|jobs)
        | core/queries/(cascade|verification) | core/rules/(accuracy|succession)
        | core/services/(adjustments|competitions|disciplines|options|preview_jobs|recalculation|rules|seasons)
        | core/services/(starting_ratings|unsent_messages|view_links)
        | fair_play/services/(penalties|policy|sanctions|verdicts)
        | queues/(labels|models/queue|services/servers|services/setup|rules/widening)
        | sign_ups/services/organising | timetables/(forms|services) | webhooks/(?!queries|models)
        | tournaments/(forms|services/(amendments|boxes|rulings))
      )
    """,
    re.VERBOSE,
)
KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_noop": None,
    **{f"{name}_lazy": DEFAULT_KEYWORDS[name] for name in ("gettext", "ngettext", "pgettext", "npgettext")},
}
HEADER = "# Ladderhouse's text for players. docs/languages.md says how to correct a translation."


def sources() -> Iterator[tuple[str, Path]]:
    """Each file, with the name that it has in the repository."""
    root = PACKAGE.parent
    for folder, pattern in ((PACKAGE, "*.py"), (root / "ratings", "*.py"), (_templates(), "*.*")):
        for path in sorted(folder.rglob(pattern)):
            name = f"{folder.name}/{path.relative_to(folder).as_posix()}"
            if not NOT_FOR_PLAYERS.search(name):
                yield name, path


def marked_text() -> Catalog:
    found = Catalog()
    for name, path in sources():
        code = path.read_text("utf-8")
        if path.suffix != ".py":
            # What Django makes of a template is only Python once it has lost its indentation.
            code = "\n".join(line.strip() for line in templatize(code, origin=name).splitlines())
        elif "gettext" not in code:
            continue
        for _line, text, notes, context in extract("python", BytesIO(code.encode()), KEYWORDS, ["Translators:"]):
            found.add(text, locations=[(name, 0)], auto_comments=notes, context=context)
    return found


def updated(code: str, marked: Catalog) -> Catalog:
    """The marked text, with whatever translations the language has for it. A changed message starts again."""
    catalogue = catalogues.read(code) if catalogues.path_of(code).exists() else _new(code)
    old = {(each.id, each.context): each for each in catalogue if each.id}
    for text, context in old:
        catalogue.delete(text, context)
    for message in marked:
        if message.id:
            message = message.clone()
            message.string = ("",) * catalogue.num_plurals if message.pluralizable else ""
            if was := old.get((message.id, message.context)):
                message.string, message.user_comments = was.string, was.user_comments
                message.flags |= was.flags & {"fuzzy"}
            catalogue[message.id] = message
    return catalogue


def write(code: str, catalogue: Catalog) -> None:
    """In alphabetical order and without line numbers, so that moving code changes little."""
    write_po(text := BytesIO(), catalogue, width=0, sort_output=True, ignore_obsolete=True, include_lineno=False)
    catalogues.path_of(code).write_bytes(text.getvalue())


def _new(code: str) -> Catalog:
    nobody = dict.fromkeys(("msgid_bugs_address", "last_translator", "language_team", "version"), "-")
    return Catalog(to_locale(code), header_comment=HEADER, project="Ladderhouse", fuzzy=False, **nobody)


def _templates() -> Path:
    return (PACKAGE if INSTALLED else PACKAGE.parent) / "templates"
