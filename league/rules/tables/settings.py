from dataclasses import dataclass

from league.rules.list_setting import ListSetting, split_list
from league.rules.tables.tiebreaks import TIEBREAKS
from ratings.settings import Configurable, Setting, setting


@dataclass(frozen=True)
class ChampionshipSettings(Configurable):
    fixtures: str = setting("free_play", choices=("free_play", "round_robin", "swiss"))
    draw_points: int = setting(1, 0, 1000)
    tiebreaks: str = "score_difference,score_for,head_to_head"
    legs: int = setting(1, 1, 4)
    groups: int = setting(1, 1, 128)
    swiss_rounds: int = setting(0, 0, 100)
    """0 plays enough rounds to leave at most one entrant who has won them all."""
    max_matches: int = setting(0, 0, 100_000)
    """For this and the other caps, 0 is no limit."""
    max_with_partner: int = setting(0, 0, 100_000)
    max_against_opponent: int = setting(0, 0, 100_000)

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        item = Setting("Each of tiebreaks", str, None, choices=tuple(TIEBREAKS))
        return super().settings() | {"tiebreaks": ListSetting("tiebreaks", str, cls.tiebreaks, item=item)}

    @property
    def tiebreak_names(self) -> list[str]:
        return split_list(self.tiebreaks)
