"""What changes hands in a merge, and all the text that may name a player who is to be anonymised."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from django.apps import apps
from django.db.models import CharField, Exists, ForeignKey, Model, OuterRef, QuerySet, TextField

from league.core.models import (
    ApiToken,
    AuditEntry,
    Competition,
    Discipline,
    Event,
    FormerName,
    Participant,
    Player,
    StartingRating,
    Team,
)
from league.core.queries.roster import CANDIDATES, SUGGESTIONS, plain_search
from league.importing.models import Import, ImportJob, Upload
from league.infra.batches import batches
from league.infra.db.reads import raw_rows
from league.infra.text import hashed
from league.merging.rules import NameFinder, Span, texts_in
from league.queues.models import Queue
from league.webhooks.models import Webhook

FREE_TEXT = frozenset({"reason", "answer", "error", "cause", "file_name", "place", "proposed_place"})
"""Fields of these names, in any model, can mention anyone."""
NAMED = (ApiToken, Competition, Discipline, Queue, Webhook)
"""These may be called after somebody, as a team may."""


def player_relations() -> dict[str, ForeignKey]:
    """Every foreign key to a player in any model, many-to-many tables included, by a name that can be stored."""
    relations: Iterable[Any] = Player._meta.get_fields(include_hidden=True)
    keys = [each.field for each in relations if each.auto_created and not each.concrete and not each.many_to_many]
    return {relation_name(key): key for key in keys}


def relation_name(key: Any) -> str:
    return f"{key.model._meta.label}.{key.name}"


def rows_of(key: ForeignKey, player: Player) -> QuerySet:
    return key.model._base_manager.filter(**{key.attname: player.pk})


def competitions_of(player: Player) -> QuerySet[Competition]:
    """Those in which the player has an event or a starting rating."""
    theirs = {"competition": OuterRef("pk"), "player": player}
    return Competition.objects.filter(
        Exists(Participant.objects.filter(**theirs)) | Exists(StartingRating.objects.filter(**theirs))
    ).order_by("pk")


def events_of(player: Player) -> QuerySet[Event]:
    return Event.objects.filter(participants__player=player)


class MovingEvent(NamedTuple):
    """What a merge has to know of an event. Whole events would take ten times as long to read."""

    pk: int
    competition_id: int
    source: int | None
    kind: str
    status: str


def moving(events: QuerySet[Event]) -> list[MovingEvent]:
    return list(map(MovingEvent._make, events.values_list(*MovingEvent._fields)))


def events_among(ids: list[int], player: Player) -> list[MovingEvent]:
    """Those that the player is still in, with any reversals of them and links to them, which follow their match."""
    wanted = set(ids)
    rows = raw_rows(events_of(player).values_list("reverses", "origin", *MovingEvent._fields))
    return [MovingEvent._make(row[2:]) for row in rows if not wanted.isdisjoint(row[:3])]


def shared_event(one: Player, other: Player) -> Event | None:
    ours, theirs = (each.participations.values("event") for each in (one, other))
    shared = Event.objects.filter(pk__in=ours.intersection(theirs))
    return shared.select_related("competition").order_by("at", "pk").first()


def names_like(typed: str, player: Player) -> list[str]:
    """Of others that the player could be merged with."""
    key = plain_search(typed)
    # The rarest condition first and no order, which is the quickest way through a long roster.
    others = Player.objects.filter(plain_key__contains=key).filter(is_team=player.is_team, alias_of=None)
    found = others.exclude(pk=player.pk).values_list("plain_key", "name")[:CANDIDATES]
    return [name for _key, name in sorted(found, key=lambda row: (not row[0].startswith(key), row))[:SUGGESTIONS]]


class Column(NamedTuple):
    model: type[Model]
    field: str
    key: str = ""
    """Where the text is, if the field holds JSON."""


class Mention(NamedTuple):
    id: str
    span: Span
    is_likely: bool


@dataclass
class Passage:
    """One piece of text and every place that stores it. A reason is often in the change log too."""

    text: str
    rows: dict[Column, list[int]]
    mentions: list[Mention]


class Trace(NamedTuple):
    """Something that cannot be edited, and so is deleted whole: an upload, or what an import remembers of a sheet."""

    row: Import | ImportJob | Upload
    quote: str
    """Empty for a file that is still waiting, which is not searched."""
    is_likely: bool
    corrections: Sequence[str] = ()
    """The keys of an import's corrected or skipped rows, if it is about those."""

    @property
    def id(self) -> str:
        return f"{self.row._meta.model_name}-{self.row.pk}" + "-rows" * bool(self.corrections)


class Mentions(NamedTuple):
    passages: list[Passage]
    traces: list[Trace]

    @property
    def all(self) -> list[Mention | Trace]:
        return [*(mention for passage in self.passages for mention in passage.mentions), *self.traces]

    @property
    def likely(self) -> list[str]:
        return [each.id for each in self.all if each.is_likely]


def names_of(player: Player) -> list[str]:
    """Every name that the site knows them by."""
    others = player.aliases.all(), player.former_names.exclude(name="")
    spellings = player.spellings.values_list("key", flat=True)
    return [player.name, *(each.name for rows in others for each in rows), *spellings]


def mentions_of(player: Player, names: Sequence[str]) -> Mentions:
    """Search every reason on the site for the player. A hit is likely if it is their full name, or about them."""
    finder = NameFinder(names)
    namesakes = NameFinder(_namesakes(player, finder))
    passages = []
    for text, rows in _texts(player).items():
        if spans := finder.spans(text):
            is_theirs = any(_is_about(player, column.model, ids) for column, ids in rows.items())
            others = [each for each in namesakes.spans(text) if each.is_whole]
            mentions = [
                Mention(
                    f"{hashed(text)[:16]}-{span.start}",
                    span,
                    (span.is_distinctive or (is_theirs and span.is_as_written))
                    and not any(map(span.is_inside, others)),
                )
                for span in spans
            ]
            passages.append(Passage(text, rows, mentions))
    return Mentions(passages, list(_traces(finder)))


def _namesakes(player: Player, finder: NameFinder) -> Iterator[str]:
    """Other players whose names contain this one's, such as Will Harris when looking for Will."""
    others = Player.objects.filter(is_team=player.is_team).exclude(pk=player.pk).exclude(alias_of=player)
    for word in finder.words:
        yield from others.filter(plain_key__contains=word).values_list("name", flat=True)[:CANDIDATES]


def _is_about(player: Player, model: type[Model], ids: list[int]) -> bool:
    if not (path := getattr(model, "about_player", "")):
        return False
    return any(model._base_manager.filter(pk__in=batch, **{path: player}).exists() for batch in batches(ids))


def _texts(player: Player) -> dict[str, dict[Column, list[int]]]:
    texts: dict[str, dict[Column, list[int]]] = defaultdict(lambda: defaultdict(list))
    for column, rows in _columns(player):
        for pk, value in rows.order_by("pk").values_list("pk", column.field).iterator():
            if text := value[column.key] if column.key else value:
                texts[text][column].append(pk)
    return texts


def _columns(player: Player) -> Iterator[tuple[Column, QuerySet]]:
    for model in apps.get_app_config("league").get_models():
        for field in () if model._meta.proxy else model._meta.concrete_fields:
            is_text = isinstance(field, CharField | TextField) and not field.choices and not field.has_default()
            if is_text and (field.name in FREE_TEXT or (field.name == "name" and model in NAMED)):
                yield Column(model, field.name), model._base_manager.filter(**{f"{field.name}__gt": ""})
    yield Column(Competition, "description"), Competition.objects.exclude(description="")
    for addressed in (Competition, ImportJob):
        yield Column(addressed, "slug"), addressed._base_manager.all()
    if not player.is_team:
        yield Column(Team, "name"), Team.objects.filter(is_team=True)
        yield Column(FormerName, "name"), FormerName.objects.filter(player__is_team=True)
    copies = [(AuditEntry.objects.filter(event=None), each) for each in ("before", "after")]
    for rows, name in [*copies, (Import.objects.all(), "options"), (ImportJob.objects.all(), "options")]:
        for key in ("name", "slug", "description"):
            yield Column(rows.model, name, key), rows.filter(**{f"{name}__has_key": key})


def _traces(finder: NameFinder) -> Iterator[Trace]:
    for record in Import.objects.only("file_name", "reading", "corrections").order_by("pk"):
        if (trace := _trace(record, texts_in(list(record.reading.columns.values())), finder)).quote:
            yield trace
        rows = {
            key: _trace(record, [*each.before, *(each.after or ())], finder) for key, each in record.corrections.items()
        }
        if naming := {key: trace for key, trace in rows.items() if trace.quote}:
            yield max(naming.values(), key=lambda each: each.is_likely)._replace(corrections=list(naming))
    # The import wizard's reports quote their files.
    for job in ImportJob.objects.order_by("pk"):
        trace = _trace(job, texts_in(msgspec.to_builtins([job.choices, job.report])), finder)
        if trace.quote or job.upload_id:
            yield trace
    for upload in Upload.objects.filter(job=None).defer("data").order_by("pk"):
        yield _trace(upload, texts_in(upload.same), finder)


def _trace(row: Import | ImportJob | Upload, texts: Iterable[str], finder: NameFinder) -> Trace:
    found = [
        (span.is_distinctive or (span.is_whole and span.end - span.start == len(text)), text)
        for text in set(texts)
        for span in finder.spans(text)
    ]
    is_likely, quote = max(found, default=(False, ""))
    return Trace(row, quote, is_likely)
