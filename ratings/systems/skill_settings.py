"""The settings of the skill system. Nobody needs to understand the fine-tuning, because a history can choose it."""

from dataclasses import dataclass
from functools import partial

from ratings.events import MAX_SIDES
from ratings.settings import Configurable, setting

fine_tuning = partial(setting, advanced=True)


@dataclass(frozen=True)
class SkillSettings(Configurable):
    base: int = setting(1000, 100, 5000)
    uneven_sides: bool = setting(True)
    draws: bool = setting(True)
    max_sides: int = setting(MAX_SIDES, 2, MAX_SIDES)
    placement_matches: int = fine_tuning(8, 0, 100)
    sure_deviation: int = fine_tuning(175, 0, 1000)
    newcomer_deviation: int = fine_tuning(280, 10, 1000)
    yearly_drift: int = fine_tuning(75, 0, 1000)
    form_deviation: int = fine_tuning(35, 0, 200)
    form_days: int = fine_tuning(110, 1, 10_000)
    practice_gain: int = fine_tuning(70, 0, 500)
    score_weight: int = fine_tuning(80, 0, 100)
    margin_lead: int = fine_tuning(260, 50, 2000)
    home_advantage: int = fine_tuning(80, 0, 500)
    lowest_wins: bool = setting(False)
    first_side: str = setting("", choices=("", "home", "white"))
    match_tiebreak: bool = setting(False)
