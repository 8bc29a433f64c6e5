"""Erasing who a player was, and keeping their results.

A model takes part by setting any of these attributes:

- `identifies_player = True` if its rows say who a player is, as an external id does. They are erased too.
- `about_player`, the lookup from a row to the players that its text is about. Their names in it are ticked for erasing.
- `described_as`, what to call its text in that list, if the model's own name would mean little.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, count
from secrets import token_hex

from django.db import transaction
from django.db.models import Model, OuterRef
from django.utils.text import slugify
from django.utils.translation import gettext as _

from league.accounts.services import delete_account
from league.core import hooks
from league.core.models import Competition, Discipline, FormerName, LongRequest, Player, Team
from league.core.queries.permissions import takes_part
from league.core.rules.names import distinct_names, erased_key, name_key
from league.core.services import audit
from league.core.services.locks import locked
from league.core.services.players import refresh_listings
from league.importing.models import Import, ImportJob, Upload
from league.infra.batches import batches
from league.merging.queries import Column, Mentions, Passage, Trace, mentions_of, names_of, player_relations, rows_of
from league.merging.rules import replace_spans
from league.queues.models import Queue
from league.tournaments.models import Ruling
from ratings.errors import Refused

ON_PAGES: dict[type[Model], str] = {Discipline: "discipline", Queue: "queues", Ruling: "rulings"}
"""Text that a competition's pages show. They are kept until its next revision, which locking it brings."""


def propose_anonymising(player: Player, nicknames: Sequence[str] = ()) -> Mentions:
    if player.alias_of:
        raise Refused(_("%(name)s has been merged into %(other)s.") % {"name": player, "other": player.alias_of})
    if player.aliases.filter(standings__isnull=False).exists():
        raise Refused(_("A merge is still being recalculated. Try again when it has finished."))
    anonymous = anonymous_name(player)
    return mentions_of(player, [name for name in (*names_of(player), *nicknames) if name != anonymous])


@transaction.atomic
def anonymise_player(
    player: Player,
    actor: audit.Actor,
    erase: Collection[str] | None = None,
    nicknames: Sequence[str] = (),
    *,
    with_account: bool = False,
) -> None:
    """`erase` has the ids of the proposed mentions that go too: by default, the likely ones. No other text changes."""
    player.refresh_from_db(from_queryset=Player.objects.select_for_update(no_key=True))
    mentions, account = propose_anonymising(player, nicknames), player.user
    erase = set(mentions.likely if erase is None else erase)
    _hash(player.former_names.filter(secret=""))
    _keep_as_hashes(player, map(name_key, names_of(player)))
    player.aliases.all().delete()
    for key in player_relations().values():
        if getattr(key.model, "identifies_player", False):
            rows_of(key, player).delete()
    player.name, player.user, player.vouched_by = anonymous_name(player), None, None
    player.key, player.picture = name_key(player.name), ""
    player.save()
    if account:
        hooks.account_anonymised(account)
    refresh_listings(player)
    for passage in mentions.passages:
        _reword(passage, erase, player.name)
    for trace in mentions.traces:
        if trace.id in erase:
            _discard(trace)
    # A page that nobody has come back for may show the name.
    LongRequest.objects.exclude(state__in=LongRequest.LIVE).delete()
    audit.log(actor, "player.anonymised", after={"player": player.pk})
    if with_account and account and actor:
        if account == actor:
            raise Refused(_("You cannot delete your own account here."))
        delete_account(account, actor)


def anonymous_name(player: Player) -> str:
    others = Player.objects.filter(is_team=player.is_team).exclude(pk=player.pk)
    names = (_("Anonymous %(number)s") % {"number": number} for number in count(player.pk))
    return next(name for name in names if not others.filter(key=name_key(name)).exists())


def _keep_as_hashes(player: Player, keys: Iterable[str]) -> None:
    """Keep hashes of the erased names, so that a sheet which uses one finds the player and does not add it again."""
    _hash(FormerName(player=player, key=key) for key in set(keys))


def _hash(names: Iterable[FormerName]) -> None:
    # One key for the site, so that an import hashes each of its names once.
    secret = FormerName.objects.filter(secret__gt="").values_list("secret", flat=True).first() or token_hex(32)
    for each in names:
        each.name, each.key, each.secret = "", erased_key(each.key, secret), secret
        each.seasons = _seasons_of(each.player)
        each.save()


def _seasons_of(player: Player) -> list[int]:
    played = Competition.objects.filter(takes_part(competition=OuterRef("pk"), player=player))
    return sorted(
        {*played.values_list("pk", flat=True), *player.starting_ratings.values_list("competition", flat=True)}
    )


def _reword(passage: Passage, erase: Collection[str], name: str) -> None:
    if spans := [each.span for each in passage.mentions if each.id in erase]:
        for column, ids in passage.rows.items():
            for batch in batches(ids):
                _store(column, batch, replace_spans(passage.text, spans, name))


def _store(column: Column, ids: Sequence[int], text: str) -> None:
    model, field, key = column
    text = slugify(text) if "slug" in (field, key) else text
    text = text[: getattr(model._meta.get_field(field), "max_length", None)]
    rows = model._base_manager.filter(pk__in=ids)
    if model in ON_PAGES:
        for competition in Competition.objects.filter(**{f"{ON_PAGES[model]}__in": ids}).distinct().order_by("pk"):
            with locked(competition):
                pass
    if key:
        for pk, value in list(rows.values_list("pk", field)):
            rows.filter(pk=pk).update(**{field: value | {key: text}})
    elif model is Team:
        _rename_team(Team.objects.get(pk=ids[0]), text)
    elif model is FormerName:
        _hash(FormerName.objects.filter(pk__in=ids))
    elif model is Competition:
        for competition in Competition.objects.filter(pk__in=ids).order_by("pk"):
            with locked(competition) as competition:
                setattr(competition, field, _unused(model, field, text) if field == "slug" else text)
    elif model is Discipline:
        rows.update(name=_unused(model, field, text))
    else:
        rows.update(**{field: text})


def _unused(model: type[Model], field: str, text: str) -> str:
    """Make a reworded value unique, since two values may have differed only in how they wrote the erased name."""
    room = getattr(model._meta.get_field(field), "max_length", 0) - len("-99")
    numbered = (f"{text[:room]}-{number}" for number in count(2))
    taken = set(map(name_key, model._base_manager.values_list(field, flat=True)))
    return next(each for each in chain([text], numbered) if name_key(each) not in taken)


def _rename_team(team: Player, name: str) -> None:
    """Rename a team, keeping its name unique: two may have differed only in how they wrote the erased name."""
    taken = Team.objects.filter(is_team=True, key__startswith=name_key(name)).exclude(pk=team.pk)
    _keep_as_hashes(team, [team.key])
    team.name = distinct_names([*taken.values_list("key", flat=True), name])[-1]
    team.key = name_key(team.name)
    team.save()
    refresh_listings(team)


def _discard(trace: Trace) -> None:
    """Delete an upload, or what an import remembers of its sheet. What was imported is recorded elsewhere, by id."""
    row = trace.row
    if isinstance(row, Import) and trace.corrections:
        erased = {key: row.corrections[key].erased() for key in trace.corrections}
        Import.objects.filter(pk=row.pk).update(corrections=row.corrections | erased)
    elif isinstance(row, Import):
        Import.objects.filter(pk=row.pk).update(reading=replace(row.reading, columns={}))
    elif isinstance(row, ImportJob):
        row.delete()
        Upload.objects.filter(pk=row.upload_id or 0).only("pk").delete()
    else:
        row.delete()
