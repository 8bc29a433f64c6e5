"""Whom a file's names stand for."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from league.models import Competition, Player, Spelling
from league.queries.history import FIRST_UNSAVED_ID
from league.queries.imports import earlier_seasons
from league.queries.roster import players_named
from league.rules.names import check_name, name_key, tidy_name
from league.services.players import find_or_create_players
from ratings.errors import Refused


class Cast:
    """Until `enrol`, newcomers are unsaved, with ids that rise as their real ones will."""

    def __init__(self, competition: Competition, names: Sequence[str], same: Mapping[str, str]) -> None:
        self._teams = competition.ruleset.rates_teams
        self._same = {name_key(spelling): tidy_name(name) for spelling, name in same.items()}
        meant = {name: self._follow(name) for name in names}
        seasons = [competition, *earlier_seasons(competition)]
        told = Spelling.objects.filter(source__competition__in=seasons).select_related("player__alias_of")
        remembered = {each.key: each.player.alias_of or each.player for each in told.order_by("pk")}
        found = players_named(meant.values(), teams=self._teams)
        found |= {key: player for key, player in remembered.items() if key not in self._same}

        spellings = {name_key(name): name for name in names}
        self.newcomers: list[Player] = []
        self.players: dict[str, Player] = {}
        for name, real_name in meant.items():
            if (key := name_key(real_name)) not in found:
                check_name(real_name, is_team=self._teams)
                pk = FIRST_UNSAVED_ID + len(self.newcomers)
                found[key] = Player(pk=pk, name=spellings.get(key, real_name), key=key, is_team=self._teams)
                self.newcomers.append(found[key])
            self.players[name] = found[key]

    @property
    def ids(self) -> dict[str, int]:
        return {name: player.pk for name, player in self.players.items()}

    @property
    def has_namesakes(self) -> bool:
        """Whether two of the names are one player, who might then meet themselves."""
        return len(set(self.ids.values())) < len(self.players)

    @property
    def respelt(self) -> dict[str, Player]:
        return {name: player for name, player in self.players.items() if name_key(name) != player.key}

    def enrol(self) -> None:
        saved = find_or_create_players([player.name for player in self.newcomers], teams=self._teams)
        for player in self.newcomers:
            player.pk = saved[player.key].pk

    def spellings_to_remember(self) -> dict[str, Player]:
        return {name_key(name): player for name, player in self.players.items() if name_key(name) in self._same}

    def _follow(self, name: str) -> str:
        passed = {name_key(name)}
        while name_key(meant := self._same.get(name_key(name), name)) != name_key(name):
            if name_key(name := meant) in passed:
                raise Refused(_("“%(name)s” and another name each stand for the other. Keep one.") % {"name": name})
            passed.add(name_key(name))
        return name
