"""The roster, disciplines, competitions, matches, ratings, standings and seasons. It imports no feature."""
