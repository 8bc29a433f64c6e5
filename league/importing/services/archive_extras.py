"""Restores a JSON export's team rosters, unsettled reports and finished state."""

from collections.abc import Mapping, Sequence

from league.core.models import Competition, FormerId, Player
from league.core.models.jobs import BEGINNING
from league.core.queries.cascade import compute
from league.core.rules.names import name_key
from league.core.services.admissions import VOUCHING, vouch
from league.core.services.audit import Actor
from league.core.services.ledger import publish
from league.core.services.locks import locked
from league.core.services.players import find_or_create_players, require_usable
from league.core.services.seasons import finish_competition
from league.core.services.validation import clean_reason
from league.importing.rules import archive
from league.importing.services.contents import Ending
from league.reporting.models import Confirmation, Dispute, Report
from league.tournaments.queries.placings import Placings
from league.tournaments.queries.state import Tournament


def restore_rosters(players: Sequence[archive.Player], newcomers: Sequence[Player], actor: Actor) -> None:
    """Restore teams' rosters. A team that is on the site already keeps its own."""
    listed = {name_key(player.name): player.roster for player in players}
    rosters = {team.pk: listed.get(team.key, ()) for team in newcomers if team.is_team}
    names = [name for roster in rosters.values() for name in roster]
    require_usable(actor, names, teams=False)
    members = find_or_create_players(names)
    teams = [team for team in newcomers if rosters.get(team.pk)]
    for team in teams:
        vouch(team, actor)
    Player.objects.bulk_update(teams, VOUCHING)
    links = {(team, members[name_key(name)].pk) for team, roster in rosters.items() for name in roster}
    membership = Player.members.through
    membership.objects.bulk_create(
        [membership(from_player_id=team, to_player_id=player) for team, player in links], ignore_conflicts=True
    )


def restore_reports(reports: Mapping[int, archive.Report]) -> None:
    """By their matches' ids. Timers run on, and disputes wait for the organisers."""
    Report.objects.bulk_create(
        Report(event_id=pk, by_link=each.by_link, due_at=each.due_at, contestable_until=each.contestable_until)
        for pk, each in reports.items()
    )
    Confirmation.objects.bulk_create(
        Confirmation(event_id=pk, side=side) for pk, each in reports.items() for side in set(each.agreeing)
    )
    Dispute.objects.bulk_create(
        Dispute(event_id=pk, at=dispute.at, reason=clean_reason(dispute.reason))
        for pk, each in reports.items()
        for dispute in each.disputes
    )


def finish_again(competition: Competition, ending: Ending, actor: Actor) -> None:
    with locked(competition):
        if former := ending.former_ids:
            publish(competition, compute(competition, BEGINNING, competition.ruleset, former_ids=former))
            FormerId.objects.bulk_create(
                FormerId(competition=competition, player_id=pk, rated_as=was) for pk, was in former.items()
            )
        # Those raised after the original had finished must not keep its copy from finishing.
        disputes = Dispute.objects.filter(event__competition=competition)
        late = list(disputes)
        disputes.delete()
        finish_competition(competition, actor, ending.at, is_news=False)
        Dispute.objects.bulk_create(late)
        if ending.counts_forfeit_scores:
            _count_forfeit_scores(competition)


def _count_forfeit_scores(competition: Competition) -> None:
    forfeits = [outcome.id for outcome in competition.ruleset.outcomes if outcome.is_forfeit]
    if competition.totals.filter(outcome__in=forfeits, scored_in_defeats__gt=0).exists():
        competition.final_places.update(counts_forfeit_scores=True)
        for row in Placings(Tournament(competition)):
            competition.final_places.filter(player=row.player).update(rank=row.rank)
