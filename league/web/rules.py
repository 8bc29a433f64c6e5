from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from league.labels import SETTINGS, SYSTEMS, value_label
from league.models import Competition
from league.web.access import competition_page
from league.web.tournaments.pages import tournament_rules
from league.web.wording import WORDING
from league.web.wording.margin import MARGINS, payout_table
from ratings.systems import Margin


@competition_page
def rules(request: HttpRequest, competition: Competition) -> HttpResponse:
    if not competition.is_rated:
        return tournament_rules(request, competition)
    ruleset = competition.rules
    system = ruleset.engine
    context = {
        "competition": competition,
        "ruleset": ruleset,
        "system": SYSTEMS[ruleset.system],
        "sections": WORDING[ruleset.system].rules(system),
        "settings": [(SETTINGS[name].name, value_label(value)) for name, value in system.values().items()],
        "tiers": list(enumerate(competition.tiers))[::-1],
        "margins": MARGINS,
        "payouts": payout_table(system) if isinstance(system, Margin) else None,
    }
    return render(request, "league/rules.html", context)
