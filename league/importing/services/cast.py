"""Works out which player each name in a file means."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import islice

from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Player
from league.core.models.player import FormerName
from league.core.queries.calendar import day_of
from league.core.queries.competitions import earlier_seasons
from league.core.queries.history import FIRST_UNSAVED_ID
from league.core.queries.organisers import known_players
from league.core.queries.permissions import takes_part
from league.core.queries.roster import former_names, players_named
from league.core.rules.names import check_name, name_key, tidy_name
from league.core.services.audit import Actor
from league.core.services.players import find_or_create_players
from league.importing.models import Spelling
from league.importing.rules.report import Report
from league.importing.rules.row_matching import Meaning
from league.importing.rules.sheets import Result, similar_names
from league.infra.batches import batches
from ratings.errors import Refused
from ratings.events import Side

MAX_LISTED_RESPELLINGS = 20


class Names:
    """Finds the site's players. A sheet may still call one by a name that was changed or erased here."""

    def __init__(
        self,
        competition: Competition,
        same: Mapping[str, str],
        results: Sequence[Result] = (),
        known: Mapping[int, int] | None = None,
    ) -> None:
        """`known` has the matches, by position, of the results that were imported before."""
        self.teams = competition.ruleset.rates_teams
        self.same = {name_key(spelling): tidy_name(name) for spelling, name in same.items()}
        self.erased: set[int] = set()
        """The players who were found by a name that must not be shown or stored."""
        self._seasons = [competition, *earlier_seasons(competition)]
        self._results, self._known = results, known or {}

    def find(self, names: Collection[str]) -> dict[str, Player]:
        """Find the existing players for these names. New names are left out."""
        meant = {name: name_key(self.follow(name)) for name in names}
        keys = set(meant.values())
        found = players_named(keys, teams=self.teams)
        for key, former in former_names(keys - self.same.keys(), self._seasons).items():
            if key not in found or not self._plays(found[key]):
                found[key] = former.player
                self.erased |= {former.player.pk} if former.is_erased else set()
        found |= {key: player for key, player in self._remembered.items() if key not in self.same}
        found |= self._from_known_rows(keys - found.keys() - self.same.keys())
        return {name: found[key] for name, key in meant.items() if key in found}

    def follow(self, name: str) -> str:
        passed = {name_key(name)}
        while name_key(meant := self.same.get(name_key(name), name)) != name_key(name):
            if name_key(name := meant) in passed:
                raise Refused(_("“%(name)s” and another name each stand for the other. Keep one.") % {"name": name})
            passed.add(name_key(name))
        return name

    def passed_on(self, names: Collection[str]) -> dict[str, FormerName]:
        """The names that one of these players gave up, and that another player has now."""
        formers = former_names(names, self._seasons)
        holders = self.find([name for name in names if name_key(name) in formers])
        return {
            name: formers[holder.key]
            for name, holder in holders.items()
            if holder.key == name_key(name) and holder != formers[holder.key].player
        }

    def meanings(self, rows: Mapping[int, Result]) -> dict[int, Meaning]:
        names = {name for row in rows.values() for name in row.names}
        ids = {name: -number for number, name in enumerate(names, 1)}  # Newcomers equal nobody.
        ids |= {name: player.pk for name, player in self.find(names).items()}

        def meaning(row: Result) -> Meaning:
            shapes = zip(row.line_ups, row.finishes, strict=True)
            sides = [Side(tuple(map(ids.__getitem__, line_up)), *finish) for line_up, finish in shapes]
            if not (at := row.played_at):
                return Meaning(sides)
            return Meaning(sides, day_of(at), at.replace(microsecond=0) if row.has_time else None)

        return {index: meaning(row) for index, row in rows.items()}

    @cached_property
    def _remembered(self) -> dict[str, Player]:
        told = Spelling.objects.filter(source__competition__in=self._seasons).select_related("player__alias_of")
        return {each.key: each.player.alias_of or each.player for each in told.order_by("pk")}

    def _plays(self, player: Player) -> bool:
        return Player.objects.filter(takes_part(competition__in=self._seasons, player=player), pk=player.pk).exists()

    def _from_known_rows(self, keys: Collection[str]) -> dict[str, Player]:
        """Identify unknown names from rows imported before: each is whoever has that position in the stored match."""
        if not (keys and self._known):
            return {}
        rows = {pk: self._results[index] for index, pk in self._known.items() if index < len(self._results)}
        latest = {name: pk for pk, row in rows.items() for name in row.names}
        wanted = {name: pk for name, pk in latest.items() if name_key(name) in keys}
        events = {
            event.pk: event for batch in batches(list(wanted.values())) for event in Event.objects.filter(pk__in=batch)
        }
        players = Player.objects.in_bulk({player for event in events.values() for player in event.player_ids})
        found, in_use = {}, set(map(name_key, latest))
        for name, pk in wanted.items():
            written = rows[pk].names
            standing = [players[player] for player in events[pk].player_ids] if pk in events else []
            if len(standing) == len(written):
                player = standing[written.index(name)]
                # Otherwise the match has been corrected, and its places say nothing.
                if player.key not in in_use:
                    found[name_key(name)] = player
        return found


class Cast:
    """Until `enrol`, newcomers are unsaved, with ids that rise as their real ones will."""

    def __init__(self, finder: Names, names: Sequence[str]) -> None:
        self._finder, found = finder, finder.find(names)
        spellings = {name_key(name): name for name in names}
        newcomers: dict[str, Player] = {}
        for name in names:
            if name not in found:
                real_name = finder.follow(name)
                if (key := name_key(real_name)) not in newcomers:
                    check_name(real_name, is_team=finder.teams)
                    pk = FIRST_UNSAVED_ID + len(newcomers)
                    newcomers[key] = Player(pk=pk, name=spellings.get(key, real_name), key=key, is_team=finder.teams)
                found[name] = newcomers[key]
        self.newcomers = list(newcomers.values())
        self.players = {name: found[name] for name in names}

    @property
    def ids(self) -> dict[str, int]:
        return {name: player.pk for name, player in self.players.items()}

    @property
    def has_namesakes(self) -> bool:
        """Whether two of the names mean the same player, who might then appear on both sides of a match."""
        return len(set(self.ids.values())) < len(self.players)

    @property
    def respelt(self) -> dict[str, Player]:
        return {name: player for name, player in self._named.items() if name_key(name) != player.key}

    def fill_in(self, report: Report, actor: Actor) -> None:
        """Report the names that the organiser should review."""
        # Look-alikes are never suggested from another's private competition.
        players = known_players(actor) if actor else Player.objects.filter(alias_of=None)
        known = dict.fromkeys(players.filter(is_team=self._finder.teams).values_list("name", flat=True))
        report.newcomers = list({each.name: None for each in self.players.values() if each.name not in known})
        if report.newcomers:
            report.similar = similar_names(report.newcomers, known)
        listed = dict(islice(self.respelt.items(), MAX_LISTED_RESPELLINGS))
        for name, player in listed.items():
            report.notes.append(_("“%(name)s” was read as %(player)s.") % {"name": name, "player": player})
        # A merged duplicate's name stays its player's, whatever is said here.
        aliases = players_named(listed, teams=self._finder.teams)
        report.respelt = {name: each.name for name, each in listed.items() if aliases.get(name_key(name)) != each}
        if len(self._named) < len(self.players):
            report.notes.append(_("Some rows name a player who has been anonymised. That player stays anonymous."))

    def enrol(self) -> None:
        unsaved = [player for player in self.newcomers if player.pk >= FIRST_UNSAVED_ID]
        saved = find_or_create_players([player.name for player in unsaved], teams=self._finder.teams)
        for player in unsaved:
            player.pk = saved[player.key].pk

    def spellings_to_remember(self) -> dict[str, Player]:
        return {name_key(name): player for name, player in self._named.items() if name_key(name) in self._finder.same}

    @property
    def _named(self) -> dict[str, Player]:
        return {name: player for name, player in self.players.items() if player.pk not in self._finder.erased}
