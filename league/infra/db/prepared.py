"""Queries that are built once and run many times. Building a queryset and its SQL costs far more than running it.

    @prepared
    def _roster(competition: Competition, ids: Collection[int]) -> QuerySet[Player]:
        return Player.objects.filter(standings__competition=competition, pk__in=ids)

    players = _roster(competition, [3, 7])

Only the SQL outlasts a request. The function is called with stand-ins, whose places in the SQL are then filled
with each call's values:

- A number, text or time has a stand-in, which must reach the query as it is. So has each item of a named tuple,
  and of any other collection, which is for `__in`.
- A model instance has one with its id and its boolean fields, or else what its `query_facts()` returns. Reading any
  other field is an error.
- `True`, `None`, a choice, a `range` and whatever is false are passed as they are, so the function may branch on them.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from datetime import UTC, datetime, timedelta
from enum import Enum
from functools import cache, lru_cache, partial
from types import SimpleNamespace
from typing import Any, Generic, NamedTuple, NoReturn, ParamSpec, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import EmptyResultSet
from django.core.signals import setting_changed
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import BooleanField, Model, QuerySet

from league.infra.db.reads import preparing_cursor
from league.infra.text import LARGEST_ID

P = ParamSpec("P")
Row = TypeVar("Row")

MOST_ITEMS = 128
MOST_SHAPES = 128
# Stand-ins must fit the smallest column, or Django would leave their conditions out. The two tries count in opposite
# directions, so that adding one to an argument does not give the next argument in both.
STAND_INS = (range(27_001, 29_000), range(32_700, 30_701, -1))


class Sql(NamedTuple):
    text: str
    """Empty if no row could match."""
    values: tuple[Any, ...]


_answers: ContextVar[dict[Sql, list[Any]] | None] = ContextVar("answers", default=None)


class prepared(Generic[P, Row]):
    """Decorates a function that returns a queryset. Calling it then returns a list of that queryset's rows."""

    def __init__(self, build: Callable[P, QuerySet[Any, Row]]) -> None:
        self._build: Callable[..., QuerySet[Any, Row]] = build
        self._statement = lru_cache(MOST_SHAPES)(self._compile)
        setting_changed.connect(self._forget)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> list[Row]:
        try:
            statement, sql = self._bind(args, kwargs)
        except _TooLarge:
            return list(self._build(*args, **kwargs))
        # Lists of ids repeat only by chance, which would make a page's number of queries depend on its data.
        has_list = any(isinstance(each, list | set) and len(each) > 1 for each in args)
        return statement.results(_fetch(sql, may_keep=not has_list))

    def first(self, *args: P.args, **kwargs: P.kwargs) -> Row | None:
        """It adds no order and no limit."""
        return next(iter(self(*args, **kwargs)), None)

    def each(self, calls: Iterable[tuple[Any, ...]]) -> list[list[Row]]:
        """The rows for each of these sets of arguments, in one query. Only a slice is sure to keep its order."""
        bound = [self._bind(args, {}) for args in calls]
        fetched = _fetch_together([sql for _statement, sql in bound])
        return [statement.results(rows) for (statement, _sql), rows in zip(bound, fetched, strict=True)]

    def sql(self, *args: P.args, **kwargs: P.kwargs) -> Sql:
        return self._bind(args, kwargs)[1]

    def _forget(self, **details: object) -> None:
        """The SQL may depend on a setting, which tests can change."""
        self._statement.cache_clear()

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple["_Statement", Sql]:
        values: list[object] = []
        shapes = tuple([_shape_of(each, values) for each in (*args, *kwargs.values())])
        statement = self._statement(shapes, tuple(kwargs))
        return statement, Sql(statement.sql, tuple([values[place] for place in statement.places]))

    def _compile(self, shapes: tuple[Hashable, ...], names: tuple[str, ...]) -> "_Statement":
        def statement(numbers: range) -> _Statement:
            stand_ins = _StandIns(numbers)
            args = [stand_ins.of(shape) for shape in shapes]
            kwargs = {name: args.pop() for name in reversed(names)}
            with connection.execute_wrapper(_refuse_to_read):
                queryset = self._build(*args, **kwargs)
            return _Statement(queryset, stand_ins.places)

        # Whatever else differs between two tries would be fixed in the SQL for ever, at its first value.
        one, other = map(statement, STAND_INS)
        if (one.sql, one.places) != (other.sql, other.places):
            raise TypeError(f"{self._build.__qualname__} calculates with an argument, or reads the clock.")
        return one


@contextmanager
def reading_once() -> Iterator[dict[Sql, list[Any]]]:
    """In this block, a prepared query that is repeated does not ask the database again. Write nothing in it."""
    answers = _answers.get()
    token = _answers.set(answers := {} if answers is None else answers)
    try:
        yield answers
    finally:
        _answers.reset(token)


@contextmanager
def reading_ahead(calls: Mapping[prepared[..., Any], Iterable[tuple[Any, ...]]]) -> Iterator[None]:
    """`reading_once`, after running each query once for all its sets of arguments. Code for one row serves many."""
    with reading_once() as answers:
        for query, arguments in calls.items():
            statements = [query.sql(*args) for args in arguments]
            answers.update(zip(statements, _fetch_together(statements), strict=True))
        yield


def _fetch_together(statements: Sequence[Sql]) -> list[list[Any]]:
    parts = [(number, sql) for number, sql in enumerate(statements) if sql.text]
    text = " UNION ALL ".join(f"SELECT part.*, {number} FROM ({sql.text}) part" for number, sql in parts)
    fetched: list[list[Any]] = [[] for _sql in statements]
    for row in _fetch(Sql(text, tuple(value for _number, sql in parts for value in sql.values))):
        fetched[row[-1]].append(row)
    return fetched


def _fetch(sql: Sql, *, may_keep: bool = False) -> list[Any]:
    if not sql.text:
        return []
    answers = _answers.get()
    if answers and sql in answers:
        return answers[sql]
    with preparing_cursor() as cursor:
        cursor.execute(sql.text, sql.values)
        rows = list(cursor.fetchall())
    if may_keep and answers is not None:
        answers[sql] = rows
    return rows


class _TooLarge(Exception):
    pass


class _Items(NamedTuple):
    make: Callable[[Iterable[Any]], object]
    shapes: tuple[Hashable, ...]


class _Instance(NamedTuple):
    model: type[Model]
    facts: tuple[tuple[str, Hashable], ...]


def _shape_of(value: Any, values: list[object]) -> Hashable:
    """All that the SQL may depend on. The rest is added to `values`."""
    if isinstance(value, Model):
        values.append(value.pk)
        model = value.__class__  # `type` would not see through a lazy `request.user`.
        own = getattr(value, "query_facts", None)
        return _Instance(model, tuple((own() if own else {n: getattr(value, n) for n in _switches(model)}).items()))
    if isinstance(value, bool | Enum | range | None):
        return value
    if isinstance(value, AnonymousUser):
        return AnonymousUser()
    if isinstance(value, datetime):
        values.append(connection.ops.adapt_datetimefield_value(value))
        return datetime
    if isinstance(value, int | str):
        if not value:
            return value
        if isinstance(value, int) and abs(value) > LARGEST_ID:
            raise _TooLarge
        values.append(value)
        return int if isinstance(value, int) else str
    if hasattr(value, "_make"):
        return _Items(value._make, tuple([_shape_of(each, values) for each in value]))
    items = list(value)
    if len(items) > MOST_ITEMS:
        raise _TooLarge
    # Repeating an item up to a power of two leaves few lengths to compile.
    items += items[-1:] * (2 ** (len(items) - 1).bit_length() - len(items))
    return _Items(list, tuple([_shape_of(each, values) for each in items]))


@cache
def _switches(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields if isinstance(field, BooleanField)]


class _StandIns:
    """Makes them in the order in which `_shape_of` collects values."""

    def __init__(self, numbers: range) -> None:
        self._numbers = iter(numbers)
        self.places: dict[object, int] = {}

    def of(self, shape: Any) -> Any:
        if isinstance(shape, _Items):
            return shape.make([self.of(each) for each in shape.shapes])
        if isinstance(shape, _Instance):
            known = {shape.model._meta.pk.attname: self.of(int), **dict(shape.facts)}
            names = [field.attname for field in shape.model._meta.concrete_fields if field.attname in known]
            instance: Any = shape.model.from_db(DEFAULT_DB_ALIAS, names, [known[name] for name in names])
            instance.refresh_from_db = _refuse_to_load
            return instance
        if shape not in (int, str, datetime):
            return shape
        number = next(self._numbers)
        moment = datetime(1900, 1, 1, tzinfo=UTC) + timedelta(microseconds=number)
        stand_in = {int: number, str: f"<{number}>", datetime: moment}[shape]
        written = connection.ops.adapt_datetimefield_value(moment) if shape is datetime else stand_in
        self.places[written] = len(self.places)
        return stand_in


def _refuse_to_load(fields: list[str], **options: object) -> NoReturn:
    raise TypeError(f"A prepared query cannot depend on {fields[0]}. Pass it as an argument.")


def _refuse_to_read(*query: object) -> NoReturn:
    raise TypeError("A prepared query cannot run another while it is built. Pass the answer as an argument.")


class _Statement:
    def __init__(self, queryset: Any, stand_ins: dict[object, int]) -> None:
        assert not queryset._prefetch_related_lookups
        self._queryset, self._compiler = queryset, queryset.query.get_compiler(connection=connection)
        try:
            sql, params = self._compiler.as_sql()
        except EmptyResultSet:
            sql, params = "", ()
        places = [stand_ins.get(each) if isinstance(each, Hashable) else None for each in params]
        # Constants are written out. Bound, they hide whether a partial index applies, so every run is planned again.
        quote = connection.schema_editor().quote_value
        written = (
            quote(each).replace("%", "%%") if place is None else "%s"
            for each, place in zip(params, places, strict=True)
        )
        self.sql: str = sql.replace("%%", "%%%%") % tuple(written)
        self.places = [place for place in places if place is not None]
        if sql:
            converters = self._compiler.get_converters([column for column, *_rest in self._compiler.select])
            self._compiler.get_converters = lambda columns: converters

    def results(self, fetched: list[Any]) -> list[Any]:
        """Django makes instances, tuples or dictionaries of the rows, as it would have for the queryset itself."""
        if not fetched:
            return []
        compiler, query = copy(self._compiler), copy(self._queryset.query)
        width = compiler.col_count
        compiler.execute_sql = partial(_given, [[row[:width] for row in fetched]])
        query.get_compiler = partial(_given, compiler)
        fields = self._queryset._fields
        source = SimpleNamespace(db=DEFAULT_DB_ALIAS, query=query, _fields=fields, _known_related_objects={})
        return list(self._queryset._iterable_class(source))


def _given(answer: object, *args: object, **kwargs: object) -> object:
    return answer
