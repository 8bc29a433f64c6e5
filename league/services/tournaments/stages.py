"""Groups and their play-offs show something of each other, on pages that are kept until their own revision changes."""

from django.db.models import F, Q

from league.models import Competition, PlayOff


def refresh_other_stages(competition: Competition) -> None:
    """Call outside the competition's lock, so that no writer holds both."""
    linked = PlayOff.objects.filter(Q(bracket=competition) | Q(source=competition)).values_list("bracket", "source")
    if others := {pk for pair in linked for pk in pair} - {competition.pk}:
        Competition.objects.filter(pk__in=others).update(revision=F("revision") + 1)
