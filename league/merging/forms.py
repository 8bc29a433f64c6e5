"""Choosing a duplicate to merge, and what to erase along with a name."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from league.core.forms.fields import PlayerField, TicksField
from league.core.models import Competition, Player
from league.importing.models import Import
from league.merging.queries import Column, Mention, Mentions, Passage, Trace

CONTEXT = 60


class DuplicateForm(forms.Form):
    """Asks which other record is the same person as `player`."""

    def __init__(self, player: Player, data: Any = None) -> None:
        super().__init__(data)
        self.fields["other"] = PlayerField(
            Player.objects.filter(is_team=player.is_team, alias_of=None),
            label=_("The same as"),
            help_text=_("Next you will see who would move, and can choose which name stays."),
        )


class AnonymisingForm(forms.Form):
    def __init__(self, mentions: Mentions, account: User | None, data: Any = None) -> None:
        super().__init__(data)
        choices = [(each.id, _quote(passage, each)) for passage in mentions.passages for each in passage.mentions]
        choices += [(each.id, _describe(each)) for each in mentions.traces]
        self.fields["erase"] = TicksField(
            label=_("Text that may name them"), choices=choices, initial=mentions.likely, required=False
        )
        if account:
            label = _("Delete the account %(account)s too") % {"account": account}
            self.fields["with_account"] = forms.BooleanField(label=label, required=False)


def _quote(passage: Passage, mention: Mention) -> str:
    text, (start, end) = passage.text, mention.span[:2]
    before = ("…" if start > CONTEXT else "") + text[max(0, start - CONTEXT) : start]
    after = text[end : end + CONTEXT] + ("…" if end + CONTEXT < len(text) else "")
    places = dict.fromkeys(map(_place, passage.rows))
    markup = '<span><bdi>{}<mark>{}</mark>{}</bdi> <span class="quiet">{}</span></span>'
    return format_html(markup, before, text[start:end], after, capfirst(", ".join(places)))


def _place(column: Column) -> str:
    if column == Column(Competition, "slug"):
        return _("address of a competition (links to the old one will stop working)")
    return str(getattr(column.model, "described_as", column.model._meta.verbose_name))


def _describe(trace: Trace) -> str:
    if trace.corrections:
        action = _("Erase the text of the corrected and skipped rows of %(file)s that name them")
    elif isinstance(trace.row, Import):
        action = _("Forget the column headings of %(file)s")
    else:
        action = _("Discard the upload %(file)s")
    why = _("It has “%(text)s”.") % {"text": trace.quote} if trace.quote else _("The file has not been searched.")
    return format_html('<span>{} <span class="quiet">{}</span></span>', action % {"file": trace.row}, why)
