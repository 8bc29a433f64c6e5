from ratings.events import Match, Side
from ratings.replay import apply
from ratings.state import State, States


def states_of(system, ratings, played=50, **details):
    """Players are numbered from 1."""
    states = States(system.base)
    states.update({pk: State(each, each, played=played, **details) for pk, each in enumerate(ratings, start=1)})
    return states


def duel(winner, loser, day=0, **details):
    return Match(0, day, (Side((winner,), 1), Side((loser,), 2)), **details)


def changes(system, match, states):
    return [entry.change for entry in apply(system, match, states)]
