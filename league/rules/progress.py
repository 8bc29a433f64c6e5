from collections.abc import Callable

Progress = Callable[[float], None]
"""How long work reports to whoever waits for it: it is told the fraction done, now and then."""
