from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.conf.locale import LANG_INFO
from django.core.management import CommandError

from league.core.commands import LeagueCommand


class Command(LeagueCommand):
    help = "Bring the translations' files up to date with the source. It keeps every translation that is still used."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("languages", nargs="*", metavar="CODE", help="such as it, to add Italian; by default, all")

    def handle(self, languages: list[str], **options: Any) -> None:
        from babel.messages.pofile import PoFileError

        from league.infra import catalogues
        from league.languages import extraction

        for code in languages:
            if "name" not in LANG_INFO.get(code, {}) or code.partition("-")[0] == "en":
                raise CommandError(f"“{code}” is not a language to translate into. Give a code such as it or pt-br.")
        marked = extraction.marked_text()
        for code in languages or [code for code, _name in settings.LANGUAGES if code != settings.LANGUAGE_CODE]:
            try:
                extraction.write(code, catalogue := extraction.updated(code, marked))
            except (OSError, ValueError, PoFileError) as error:
                raise CommandError(f"Cannot update {catalogues.path_of(code)}: {error}") from None
            left = sum(bool(catalogues.fault_of(each, catalogue.num_plurals)) for each in catalogue if each.id)
            self.stdout.write(f"{catalogues.path_of(code)}: {left:,} of {len(catalogue):,} to translate or mend")
