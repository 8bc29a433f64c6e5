from dataclasses import dataclass, field

from ratings.errors import Refused
from ratings.settings import Setting
from ratings.translation import gettext as _

MAX_ITEMS = 20


@dataclass(frozen=True)
class ListSetting(Setting):
    """An ordered list, kept as comma-separated text. It may be empty."""

    item: Setting = field(kw_only=True)

    def clean(self, value: object) -> str:
        parts = value if isinstance(value, list | tuple) else split_list(str(value))
        if len(parts) > MAX_ITEMS:
            raise Refused(_("%(name)s can list at most %(limit)s values.") % {"name": self.name, "limit": MAX_ITEMS})
        return ",".join(str(self.item.clean(part)) for part in parts)


def split_list(text: str) -> list[str]:
    return [part for part in text.split(",") if part.strip()]
