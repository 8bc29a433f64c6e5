"""A competition's options as text, the way `--set KEY=VALUE` gives them."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext as _

from league.core.models import Competition, Discipline
from league.core.queries.competitions import competition_named
from league.core.rules.kinds import PointsSetting
from league.core.rules.ruleset import Ruleset, usual_settings
from league.core.rules.sports import presets, scoring_options
from league.core.services.audit import Actor
from league.core.services.disciplines import save_discipline
from league.core.services.validation import clean_tiers
from ratings.errors import Refused
from ratings.settings import Setting
from ratings.tiers import NAMES, Tier

POINTS = ("winner_points", "loser_points")


def plain_options() -> dict[str, models.Field]:
    return {
        field.name: field
        for field in Competition._meta.fields
        if field.editable and not field.is_relation and not field.primary_key
    }


def apply_options(competition: Competition, options: Mapping[str, str]) -> None:
    """Set them on an unsaved competition and its `discipline`. Whatever is not an option is a rating setting."""
    settings = {name: text for name, text in options.items() if name not in POINTS and name not in scoring_options()}
    # Other competitions may hold the same object.
    discipline = competition.discipline = copy(competition.discipline)
    former_sport = discipline.scoring.sport
    sport = str(scoring_options()["sport"].clean(options.get("sport", former_sport)))
    scoring = discipline.scoring if sport == former_sport else presets()[sport].scoring
    discipline.scoring = scoring.with_options(options)
    for name, field in plain_options().items():
        if name in settings:
            setattr(competition, name, _clean(field, settings.pop(name)))
    if "team_mode" in settings:
        discipline.team_mode = _clean(discipline._meta.get_field("team_mode"), settings.pop("team_mode"))
    if slug := settings.pop("carry_source", ""):
        competition.carry_source = competition_named(slug)
    if "counts_for" in settings:
        slug = settings.pop("counts_for")
        competition.counts_for = competition_named(slug) if slug else None
    if tiers := settings.pop("tiers", ""):
        competition.tiers = _tiers(tiers)

    inherited: Ruleset = competition.ruleset or Ruleset()
    usual = Ruleset.system if competition.is_rated else competition.mode
    system = settings.pop("system", inherited.system if inherited.mode == competition.mode else usual)
    entrants, start = "", usual_settings(sport, system, by_result=bool(options.keys() & POINTS))
    if competition.ruleset and system == inherited.system:
        entrants, start = inherited.entrants, inherited.settings | ({} if sport == former_sport else start)
    chosen = Ruleset.choose(system, settings.pop("entrants", entrants), {**start, **settings})
    competition.ruleset = chosen.with_scoring(discipline.scoring)
    if "mode" in options and competition.mode != competition.ruleset.mode:
        raise Refused(_("system is for ladders only. Leave it out, or set mode=ranked."))
    competition.mode = competition.ruleset.mode


def points_in(options: Mapping[str, str]) -> dict[str, object]:
    return {
        name: PointsSetting(name, float, None, -1000, 1000).clean(options[name]) for name in POINTS if name in options
    }


def apply_points(discipline: Discipline, options: Mapping[str, str], actor: Actor) -> None:
    """Set the points for a win and a loss on every outcome type of a saved discipline."""
    if points := points_in(options):
        outcomes = list(discipline.outcome_types.all())
        for outcome in outcomes:
            vars(outcome).update(points)
        save_discipline(discipline, actor, outcomes)


def _clean(field: models.Field, text: str) -> Any:
    if not text and field.null:
        return None
    if isinstance(field, models.BooleanField):
        return Setting(field.name, bool, None).clean(text)
    if field.choices:
        return Setting(field.name, str, None, choices=tuple(value for value, _label in field.flatchoices)).clean(text)
    try:
        return field.clean(text, None)
    except ValidationError as error:
        raise Refused(f"{field.name}: {' '.join(error.messages)}") from None


def _tiers(text: str) -> tuple[Tier, ...]:
    """`Wood:0,Iron:1100`, or five bare thresholds for the usual names."""
    parts = [part.rpartition(":") for part in text.split(",")]
    usual = NAMES if len(parts) == len(NAMES) else [""] * len(parts)
    try:
        tiers = tuple(
            Tier(name.strip() or default, int(number))
            for (name, _colon, number), default in zip(parts, usual, strict=True)
        )
    except ValueError:
        raise Refused(_("tiers must look like Bronze:0,Silver:900,Gold:1100.")) from None
    return clean_tiers(tiers)
