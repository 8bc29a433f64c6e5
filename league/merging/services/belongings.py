"""Moving whatever points at a player, in any model, and moving it back.

A new model needs no mention here. Its rows move, and one that would clash with the survivor's refuses the merge.
"""

from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import ForeignKey, Model, Q
from django.utils.translation import gettext as _

from league.core.models import FormerId, Participant, Player, PreviousRank, Standing, StartingRating
from league.importing.models import ReplacedPlayer
from league.infra.batches import batches
from league.merging.models import Merge
from league.merging.queries import player_relations, rows_of
from league.tournaments.models import Total
from ratings.errors import Refused

# These follow the events, or record merges themselves.
LEFT_ALONE: tuple[type[Model], ...] = (Participant, Standing, Total, FormerId, Merge)
# Where both have one of these, or the same many-to-many link, the duplicate's is set aside until an undo.
SURVIVOR_WINS: tuple[type[Model], ...] = (StartingRating, PreviousRank)


def move_belongings(merge: Merge) -> None:
    for name, key in player_relations().items():
        if key.model in LEFT_ALONE or getattr(key.model, "is_derived", False):
            continue
        for row in rows_of(key, merge.duplicate).values(*_columns(key)):
            identity = {field.attname: row[field.attname] for field in key.model._meta.pk_fields if field != key}
            if _move(key, identity, merge.duplicate, merge.survivor):
                merge.moved.setdefault(name, []).append(identity)
            elif key.model in SURVIVOR_WINS or key.model._meta.auto_created:
                rows_of(key, merge.duplicate).filter(**identity).delete()
                merge.dropped.setdefault(name, []).append(row)
            else:
                raise _clash(key, identity, merge.duplicate)


def return_belongings(merge: Merge) -> None:
    """Rows that have been deleted since, or whose team or competition has, stay deleted."""
    for name, key in player_relations().items():
        for identity in merge.moved.get(name, ()):
            if not _move(key, identity, merge.survivor, merge.duplicate):
                raise _clash(key, identity, merge.survivor)
        rows = [row for row in merge.dropped.get(name, ()) if _targets_exist(key.model, row)]
        key.model._base_manager.bulk_create([key.model(**row) for row in rows], ignore_conflicts=True)
    # An import may since have set aside some of the matches that the merge took, to come back if it is undone.
    for batch in batches(merge.events):
        set_aside = ReplacedPlayer.objects.filter(Q(event__in=batch) | Q(event__reverses__in=batch))
        set_aside.filter(player=merge.survivor).update(player=merge.duplicate)


def _columns(key: ForeignKey) -> list[str]:
    return [field.attname for field in key.model._meta.concrete_fields]


def _move(key: ForeignKey, identity: dict[str, Any], giver: Player, taker: Player) -> bool:
    """Move rows to the other player. The database detects any clash, so every kind of constraint is covered."""
    try:
        with transaction.atomic():
            rows_of(key, giver).filter(**identity).update(**{key.attname: taker.pk})
    except IntegrityError:
        return False
    return True


def _clash(key: ForeignKey, identity: dict[str, Any], holder: Player) -> Refused:
    facts = {"kind": key.model._meta.verbose_name, "row": rows_of(key, holder).get(**identity)}
    return Refused(
        _("Both have something of which a player can have only one (%(kind)s: %(row)s). Remove one of them first.")
        % facts
    )


def _targets_exist(model: type[Model], row: dict[str, Any]) -> bool:
    return all(
        field.target_field.model._base_manager.filter(pk=row[field.attname]).exists()
        for field in model._meta.concrete_fields
        if isinstance(field, ForeignKey) and row.get(field.attname) is not None
    )
