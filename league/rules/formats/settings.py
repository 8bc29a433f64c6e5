from dataclasses import dataclass

from league.rules.list_setting import ListSetting, split_list
from ratings.errors import Refused
from ratings.settings import Configurable, Setting, setting
from ratings.translation import gettext as _


@dataclass(frozen=True)
class BracketSettings(Configurable):
    elimination: str = setting("single", choices=("single", "double"))
    third_place: bool = False
    """For single elimination. Double elimination finds its third place anyway."""
    final_reset: bool = True
    """For double elimination: play the final again if it is its loser's first defeat."""
    best_of: str = "1"
    """By round, ending with the final. `1,3,5` is five for the final, three for the round before, and otherwise one.
    In double elimination, the round before the final is the last of each half."""

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        item = Setting("Each of best_of", int, None, 1, 99)
        return super().settings() | {"best_of": ListSetting("best_of", str, cls.best_of, item=item)}

    def check_settings(self) -> None:
        if not self.best_of or any(length % 2 == 0 for length in self._lengths):
            raise Refused(
                _("best_of must be an odd number, or a list of them that ends with the final, such as 1,3,5.")
            )

    def best_of_at(self, rounds_to_final: int) -> int:
        lengths = self._lengths
        return lengths[max(0, len(lengths) - 1 - rounds_to_final)]

    @property
    def _lengths(self) -> list[int]:
        return [int(part) for part in split_list(self.best_of)]
