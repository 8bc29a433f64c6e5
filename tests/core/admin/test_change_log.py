import ast
import re
from pathlib import Path

from django.apps import apps

import league
from league.core.admin.pages import site
from league.fair_play.tags import ACTIONS as FAIR_PLAY_ACTIONS
from league.infra.outbox import all_drafters

ACTION = re.compile(r"[a-z_]+\.(?!com$)[a-z_]+")


def actions_in(source):
    """An action often reaches `audit` through a variable, so every string of that shape in the module counts."""
    if not re.search(r"\baudit\.(log|entry)\(|\baction=\"\w+\.", source):
        return set()
    strings = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
    return {each for each in strings if isinstance(each, str) and ACTION.fullmatch(each)}


def test_every_action_that_is_logged_has_words():
    sources = (path.read_text() for path in Path(league.__file__).parent.rglob("*.py"))
    logged = {action for source in sources for action in actions_in(source)}
    worded = {action for each in site._registry.values() for action in getattr(each, "log_actions", ())}
    assert {"site.set_up", "rules.propagated"} <= logged
    model_names = {model._meta.label_lower for model in apps.get_models()}
    assert logged - model_names - all_drafters().keys() - worded - FAIR_PLAY_ACTIONS.keys() == set()
