"""Django's autocomplete widgets hand whatever was sent to the database, which fails on anything but an id."""

from typing import Any

from django.contrib.admin import widgets

from league.rules.ids import is_id

NO_ROW = "0"


class Autocomplete(widgets.AutocompleteSelect):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        sent = super().value_from_datadict(data, files, name)
        return sent if not sent or is_id(sent) else NO_ROW


class AutocompleteMany(widgets.AutocompleteSelectMultiple):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return [sent if is_id(sent) else NO_ROW for sent in super().value_from_datadict(data, files, name)]
