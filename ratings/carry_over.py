from ratings.systems.base import System

carry_over = System.carry_over


def matches_to_be_carried(source: System) -> int:
    return source.matches_to_be_carried
