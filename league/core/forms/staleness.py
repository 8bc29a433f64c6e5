"""Noticing that a form was filled in on a page that is out of date.

A form carries a stamp of what its page showed: its fields' initial values, and any other facts that it rests on. When
it comes back, the stamp is compared with what the page would show now.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec
from django import forms
from django.forms.formsets import ManagementForm
from django.http import QueryDict
from django.utils.text import capfirst
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from league.infra.languages import in_language, offered
from ratings.errors import Outdated

STAMP = "_shown"
MOST_NAMED = 8

Facts = Mapping[Any, object]
"""What a page says, by label. The message quotes both, so they must be fit for whoever sees the page."""
Values = dict[str, list[str]]


class Stamp(NamedTuple):
    facts: dict[str, str]
    values: Values
    language: str = ""


class Overtaken(NamedTuple):
    message: str
    data: QueryDict
    """What was sent, with today's values in the fields that the user left alone."""


def stamp(facts: Facts, *shown: forms.BaseForm) -> str:
    """For a hidden input called `_shown`. A form that is made of others lists them as `parts`."""
    return msgspec.json.encode(Stamp(_as_text(facts), initial_values(*shown), get_language())).decode()


def as_shown(data: QueryDict, read: Callable[[], Facts]) -> Facts:
    """Today's facts, in the language of the page that sent `data`. Signing in is enough to change the language."""
    seen = _stamp_in(data)
    with in_language(offered(seen.language if seen else "", get_language())):
        return _as_text(read())


def initial_values(*shown: forms.BaseForm) -> Values:
    """What a browser would send from these forms as they start out, less what is empty."""
    return {name: each for field in _fields(shown) for name, each in _initial(field).items() if each}


def overtaken(data: QueryDict, facts: Facts, *shown: forms.BaseForm) -> Overtaken | None:
    """What has changed since the page that sent `data` was made, if anything."""
    if (seen := _stamp_in(data)) is None:
        return None
    now = _as_text(facts)
    changes = [(label, now.get(label)) for label in seen.facts | now if seen.facts.get(label) != now.get(label)]
    merged = data.copy()
    for field in _fields(shown):
        current = _initial(field)
        before = {name: seen.values.get(name, []) for name in current}
        sent = {name: _filled(data.getlist(name)) for name in current}
        # Ignore a change that matches what the user sent, as happens when a form is sent twice.
        if current not in (before, sent):
            changes.append((_label(field), _in_words(field, current)))
            if sent == before:
                for name, values in current.items():
                    merged.setlist(name, values or _blank(field))
    return Overtaken(_message(list(dict.fromkeys(changes))), merged) if changes else None


def require_unchanged(data: QueryDict, facts: Facts) -> None:
    if found := overtaken(data, facts):
        raise Outdated(found.message)


def with_todays_rows(data: QueryDict, formset: forms.BaseModelFormSet) -> QueryDict | None:
    """Rewrite `data` to fit the formset's current rows, if they differ from those that the page had.

    A page numbers its rows, and Django would keep refusing the form over a row that has since been deleted.
    """
    prefix, key, rows = formset.prefix, formset.model._meta.pk.name, formset.initial_forms
    counts = ManagementForm(data, prefix=prefix)
    if (seen := _stamp_in(data)) is None or not counts.is_valid():
        return None
    total = min(counts.cleaned_data["TOTAL_FORMS"] or 0, formset.absolute_max)
    stored = min(counts.cleaned_data["INITIAL_FORMS"] or 0, total)
    sent = {data.get(f"{prefix}-{index}-{key}"): index for index in range(stored)}
    if sent.keys() == {str(row.instance.pk) for row in rows}:
        return None
    sources = [*(sent.get(str(row.instance.pk)) for row in rows), *range(stored, total)]
    moves = {f"{prefix}-{old}": f"{prefix}-{new}" for new, old in enumerate(sources) if old is not None}
    arrivals = [row for row in rows if str(row.instance.pk) not in sent]

    def renumbered(values: Iterable[tuple[str, list[str]]]) -> Values:
        found = initial_values(*arrivals)
        for name, each in values:
            row, _dash, field = name.rpartition("-")
            if row in moves:
                found[f"{moves[row]}-{field}"] = each
            elif not row.startswith(f"{prefix}-"):
                found[name] = each
        return found

    merged = QueryDict(mutable=True)
    for name, values in renumbered(data.lists()).items():
        merged.setlist(name, values)
    for row in arrivals:
        merged[row.add_prefix(key)] = str(row.instance.pk)
    merged[f"{prefix}-INITIAL_FORMS"], merged[f"{prefix}-TOTAL_FORMS"] = str(len(rows)), str(len(sources))
    merged[STAMP] = msgspec.json.encode(seen._replace(values=renumbered(seen.values.items()))).decode()
    return merged


def _stamp_in(data: QueryDict) -> Stamp | None:
    """Read the stamp from submitted data. A request without one came from no page, so it is never out of date."""
    try:
        return msgspec.json.decode(data.get(STAMP, ""), type=Stamp)
    except msgspec.DecodeError:
        return None


def _as_text(facts: Facts) -> dict[str, str]:
    return {str(label): str(value) for label, value in facts.items()}


def _fields(shown: Iterable[forms.BaseForm]) -> Iterator[forms.BoundField]:
    """Those whose initial value the page shows, and the user can change."""
    for form in shown:
        for field in form:
            if not (field.is_hidden or field.field.disabled or isinstance(field.field.widget, forms.PasswordInput)):
                yield field
        parts = getattr(form, "parts", ())
        yield from _fields(parts.values() if isinstance(parts, Mapping) else parts)


def _initial(field: forms.BoundField) -> Values:
    return _as_sent(field.field.widget, field.html_name, field.field.prepare_value(field.initial))


def _as_sent(widget: Any, name: str, value: Any) -> Values:
    """What a browser sends from a widget that shows `value`."""
    # The admin wraps the widgets of relations.
    widget = getattr(widget, "widget", widget)
    if isinstance(widget, forms.MultiWidget):
        parts = zip(widget.widgets, widget.widgets_names, widget.decompress(value), strict=False)  # type: ignore[attr-defined, arg-type]
        return {
            key: each for part, suffix, shown in parts for key, each in _as_sent(part, name + suffix, shown).items()
        }
    if isinstance(widget, forms.CheckboxInput):
        return {name: ["on"] if value else []}
    shown = widget.format_value(value)
    return {name: _filled(shown if isinstance(shown, list) else [shown])}


def _filled(values: Iterable[str | None]) -> list[str]:
    return sorted(text for each in values if (text := (each or "").replace("\r\n", "\n").strip()))


def _blank(field: forms.BoundField) -> list[str]:
    return [] if getattr(field.field.widget, "allow_multiple_selected", False) else [""]


def _label(field: forms.BoundField) -> str:
    """The field's label, with its form's `heading` (such as “Side 2”) to tell apart fields of the same name."""
    words = (getattr(field.form, "heading", ""), field.label)
    return ", ".join(str(each) for each in words if each)


def _in_words(field: forms.BoundField, current: Values) -> str:
    kind, values = field.field, [value for each in current.values() for value in each]
    if isinstance(kind, forms.BooleanField) and isinstance(kind.widget, forms.CheckboxInput):
        return _("ticked") if values else _("not ticked")
    if isinstance(kind, forms.ModelChoiceField) and kind.queryset is not None:
        return ", ".join(map(kind.label_from_instance, kind.queryset.filter(pk__in=values)))
    if isinstance(kind, forms.ChoiceField):
        labels = {str(value): label for value, label in list(kind.choices)}  # type: ignore[arg-type]
        return ", ".join(str(labels.get(value, value)) for value in values or [""])
    return " ".join(values)


def _message(changes: list[tuple[str, str | None]]) -> str:
    sentences = [_("This page was out of date, so nothing has been saved.")]
    for label, text in changes[:MOST_NAMED]:
        sentence = _("“%(label)s” has changed to “%(text)s”.") if text else _("“%(label)s” has been cleared.")
        sentences.append(
            sentence % {"label": str(capfirst(label)).rstrip("?:"), "text": (text or "").removesuffix(".")}
        )
    if changes[MOST_NAMED:]:
        sentences.append(_("There are more changes."))
    return " ".join(sentences)
