import json
from argparse import ArgumentParser
from typing import Any

from league.core.commands import LeagueCommand, aligned
from league.core.queries.competitions import competition_named
from league.core.rules.ruleset import Ruleset
from league.what_if.queries import Season, Tuning, tune
from league.what_if.services import require_history
from ratings.evaluation import FEW_MATCHES, Score
from ratings.systems import SYSTEMS


class Command(LeagueCommand):
    help = "Ranks settings by how well they predict this history: chosen on its earlier 80%, judged on its last 20%."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the competition's short name")
        parser.add_argument(
            "--system",
            action="append",
            choices=SYSTEMS,
            help="search this one instead of the season's own (transfer is Elo); repeatable",
        )
        parser.add_argument("--format", choices=["table", "json"], default="table")

    def handle(self, *args: Any, slug: str, system: list[str] | None, format: str, **options: Any) -> None:
        competition = competition_named(slug)
        require_history(competition)
        with self.progress(f"Tuning {slug}") as progress:
            season = Season(competition)
            tuning = tune(season, list(dict.fromkeys(system or [season.rules.system])), progress)
        items = _items(tuning)
        self.stdout.write(json.dumps(items, indent=2) if format == "json" else _table(items))

        earlier, later = tuning.earlier.coin_toss.matches, tuning.later.coin_toss.matches
        self.tell(
            f"Tried {tuning.tried} settings. The ranking is by log loss on the earlier {earlier:,} matches; "
            f"the held-out figures are for the last {later:,}. Lower is better."
        )
        if tuning.earlier.covers_different_matches or tuning.later.covers_different_matches:
            self.tell("These systems can rate different matches, so the figures cover only those that all of them can.")
        if later < FEW_MATCHES:
            self.tell("That is few matches: small differences may well be luck.")
        self.tell("Nothing was changed. To adopt settings, open the competition in the admin.")


def _items(tuning: Tuning) -> list[dict[str, Any]]:
    items: list[dict[str, Any]] = [
        {
            "label": _label(tuning, ruleset),
            "system": ruleset.system,
            "settings": {name: ruleset.settings[name] for name in ruleset.engine.searched_settings},
            "skipped": earlier.skipped + later.skipped,
            **_figures(earlier.shared, later.shared),
        }
        for ruleset, earlier, later in zip(tuning.rulesets, tuning.earlier.cards, tuning.later.cards, strict=True)
    ]
    items.sort(key=lambda item: (item["earlier_log_loss"] or 0, "best" not in item["label"]))
    coin_toss = _figures(tuning.earlier.coin_toss, tuning.later.coin_toss)
    return [*items, {"label": "coin toss", "system": None, "settings": {}, "skipped": None, **coin_toss}]


def _label(tuning: Tuning, ruleset: Ruleset) -> str:
    roles = {"best": tuning.best, "current": tuning.rulesets[:1], "default": tuning.defaults}
    return ", ".join(role for role, rulesets in roles.items() if ruleset in rulesets)


def _figures(earlier: Score, later: Score) -> dict[str, float | None]:
    return {"earlier_log_loss": earlier.log_loss, "held_out_log_loss": later.log_loss, "held_out_brier": later.brier}


def _table(items: list[dict[str, Any]]) -> str:
    figures = ("earlier_log_loss", "held_out_log_loss", "held_out_brier")
    rows = [
        [
            item["label"],
            item["system"],
            *("" if item[name] is None else f"{item[name]:.4f}" for name in figures),
            item["skipped"],
            " ".join(f"{name}={value}" for name, value in item["settings"].items()),
        ]
        for item in items
    ]
    return aligned(
        ["", "system", "earlier log loss", "held-out log loss", "held-out Brier", "skipped", "settings"], rows
    )
