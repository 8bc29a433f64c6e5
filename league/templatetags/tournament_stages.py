"""Where a championship or a bracket has got to, for the pages around it."""

from django import template

from league.queries.tournaments import qualifying, waiting

register = template.Library()

register.filter(waiting.next_step)
register.filter(waiting.loose_ends)
register.filter(qualifying.other_stage)
register.simple_tag(qualifying.drifts_for)
