from django import template

from league.sign_ups.queries import left_out

register = template.Library()
register.filter(left_out)
