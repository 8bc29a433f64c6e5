from django import template

from league.pictures.queries import own_players

register = template.Library()
register.filter(own_players)
