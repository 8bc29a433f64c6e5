from league.core.services.history import BulkMatch, store_matches
from league.core.services.locks import locked
from league.stories.models import Chronicle
from league.stories.services.chronicles import ask_for_next_chronicle, run_chronicle
from tests.support.factories import day, result
from tests.support.sites import catch_up_everywhere


def work():
    """Do what the worker would, until it has nothing left."""
    catch_up_everywhere()
    ask_for_next_chronicle()
    while job := Chronicle.objects.due().first():
        run_chronicle(job.pk)
        job.refresh_from_db()
        assert not job.error


def bring(competition, texts, first_day=0, per_day=10):
    """Store results as an import does."""
    sides, outcome = {text: result(competition, text).sides for text in set(texts)}, competition.ruleset.outcomes[0].id
    matches = [BulkMatch(day(first_day + number // per_day), sides[text], outcome) for number, text in enumerate(texts)]
    with locked(competition) as competition:
        return store_matches(competition, matches, "Import")


def awards(competition, *kinds):
    work()
    found = competition.awards.filter(kind__in=kinds).order_by("position", "player__name")
    return list(found.values_list("player__name", "figure"))
