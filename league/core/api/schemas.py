"""The parts that requests and answers are made of."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import urljoin

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _
from ninja import Schema
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, PlainValidator, WithJsonSchema

from league.core.queries.calendar import EARLIEST_DAY
from league.core.services.validation import MAX_REASON_LENGTH
from league.infra.text import LARGEST_ID

T = TypeVar("T")


class Input(BaseModel):
    """A misspelt field is refused: ignoring it would store something other than what was meant."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


def _moment(text: object) -> datetime:
    try:
        moment = datetime.fromisoformat(text)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError(_("Write an ISO 8601 time, such as 2024-01-31T18:30:00Z, or a date.")) from None
    return moment if moment.tzinfo else timezone.make_aware(moment)


def _day(text: str) -> date:
    try:
        return min(max(date.fromisoformat(text), EARLIEST_DAY), timezone.localdate())
    except ValueError:
        raise ValueError(_("Write a date such as 2024-01-31.")) from None


Reason = Annotated[str, Field(max_length=MAX_REASON_LENGTH, description="Never public.")]
Day = Annotated[date, BeforeValidator(_day)]
Moment = Annotated[
    datetime,
    PlainValidator(_moment),
    WithJsonSchema({"type": "string", "examples": ["2024-01-31T18:30:00Z"]}),
    Field(description="ISO 8601. Without an offset it is in the site's time zone; a date alone is that day's start."),
]
# Django would round to the millisecond, and sending that back in a correction would move the match.
Time = Annotated[
    datetime,
    PlainSerializer(lambda moment: timezone.localtime(moment).isoformat()),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
PictureUrl = Annotated[
    str | None,
    BeforeValidator(lambda path: path and urljoin(settings.SITE_URL, path)),
    Field(description="A square image, or null. Send your token with it, unless they play in a public competition."),
]
WHOLE = BeforeValidator(lambda number: int(number) if isinstance(number, float) and number.is_integer() else number)
"""In JSON, 10.0 is the same number as 10."""
Id = Annotated[int, Field(ge=1, le=LARGEST_ID), WHOLE]


class Explained(Input):
    reason: Reason = ""


NO_REASON = Explained()


class Named(Output):
    id: int
    name: str


class Page(Output, Generic[T]):
    items: list[T]
    count: int


class Paging(Schema):
    """Take it as `Query[Paging]`, or subclass it to add filters."""

    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)

    @property
    def part(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    def page(self, rows: Any, describe: Callable[[Any], object] = lambda row: row) -> dict[str, Any]:
        """A `Page` of a list, a queryset or anything else that can count and slice itself."""
        count = len(rows) if isinstance(rows, list) else rows.count()
        return {"items": [describe(row) for row in rows[self.part]], "count": count}
