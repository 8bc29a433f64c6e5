"""The page that shows how well a queue is working."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.pages import page, page_url, render_page
from league.core.labels import Text
from league.core.rules.scales import Scale
from league.infra.text import is_id
from league.queues.models import (
    Queue,
    QueueReview,
    ServerFailure,
)
from league.queues.queries.lobbies import (
    Totals,
    checked_lobbies,
    totals,
    totals_by_hour,
    totals_by_region,
)
from league.queues.queries.matcher_input import as_server
from league.queues.rules.servers import is_healthy
from league.queues.services.passes import close_reviews

PERIODS = {"6": gettext_lazy("6 hours"), "24": gettext_lazy("A day"), "168": gettext_lazy("A week")}
FAILURES_SHOWN = 20
SHARE = "{:.0%}"
# A minimum height, so that an hour whose figure is 0 looks different from an hour with no figure.
SLIVER = 0.02


class Figure(NamedTuple):
    title: Text
    style: str
    read: Callable[[Totals], float | None]

    def shown(self, value: float | None) -> str:
        return "–" if value is None else self.style.format(value)

    def of(self, row: Totals) -> str:
        return self.shown(self.read(row))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


FIGURES = {
    "lobbies": Figure(gettext_lazy("Lobbies"), "{:,.0f}", lambda row: row["lobbies"]),
    "wait": Figure(gettext_lazy("Average wait"), "{:.0f} s", lambda row: row["wait"]),
    "acceptance": Figure(gettext_lazy("Accepted"), SHARE, lambda row: _share(row["accepted"], row["lobbies"])),
    "gap": Figure(gettext_lazy("Team gap"), "{:.0f}", lambda row: row["mean_gap"]),
    "parties": Figure(gettext_lazy("Party size"), "{:.1f}", lambda row: row["party_size"]),
    "rematches": Figure(gettext_lazy("Rematches"), SHARE, lambda row: _share(row["repeated"], row["lobbies"])),
    "backfill": Figure(
        gettext_lazy("Open seats filled"), SHARE, lambda row: _share(row["filled"], row["filled"] + row["lapsed"])
    ),
    "disconnects": Figure(gettext_lazy("Early disconnects"), "{:,.0f}", lambda row: row["disconnects"]),
    "ping": Figure(gettext_lazy("Average ping"), "{:.0f} ms", lambda row: row["ping"]),
}


class Bar(NamedTuple):
    """In percentages of the chart."""

    x: str
    y: str
    height: str
    hour: datetime
    value: str


class Chart(NamedTuple):
    title: Text
    overall: str
    highest: str
    gridlines: list[tuple[str, str]]
    bars: list[Bar]


@page(Queue, "health")
def health(request: HttpRequest, queue: Queue) -> HttpResponse:
    if request.method == "POST":
        close_reviews(queue, [int(each) for each in request.POST.getlist("review") if is_id(each)])
        messages.success(request, _("The reviews have been closed."))
        return redirect(page_url(queue, "health"))
    regions, now = [each.name for each in queue.rules.regions], timezone.now()
    period = chosen if (chosen := request.GET.get("hours", "")) in PERIODS else "24"
    region = chosen if (chosen := request.GET.get("region", "")) in regions else ""
    first = now.astimezone(UTC).replace(minute=0, second=0, microsecond=0) - timedelta(hours=int(period) - 1)
    lobbies = checked_lobbies(queue, first, region)
    overall, hours = totals(lobbies), totals_by_hour(lobbies, first, int(period))
    figures = [figure for name, figure in FIGURES.items() if regions or name != "ping"]
    return render_page(
        request,
        "queues/admin/queue_health.html",
        _("Health of %(name)s") % {"name": queue},
        queue=queue,
        competition=queue.competition,
        periods=PERIODS,
        period=period,
        regions=regions,
        region=region,
        first=first,
        figures=figures,
        charts=[_chart(figure, overall, hours) for figure in figures] if overall["lobbies"] else [],
        bar_width=f"{80 / len(hours):.3f}",
        by_region=[(row["region"], [each.of(row) for each in figures]) for row in totals_by_region(lobbies)],
        reviews=[_review(each) for each in queue.reviews.filter(closed_at=None).order_by("pk")],
        servers=[(each, is_healthy(as_server(each), now.timestamp(), queue.options)) for each in queue.servers.all()],
        failures=ServerFailure.objects.filter(server__queue=queue)
        .select_related("server")
        .order_by("-pk")[:FAILURES_SHOWN],
    )


def _chart(figure: Figure, overall: Totals, hours: Mapping[datetime, Totals | None]) -> Chart:
    values = {hour: figure.read(row) if row else None for hour, row in hours.items()}
    highest = max((each for each in values.values() if each is not None), default=None)
    x = Scale(0, len(values), 1)
    y = Scale(0, 1, 0.5) if figure.style == SHARE else Scale.covering(0, highest or 0, most_steps=3, least_step=1)
    bars = [
        Bar(x.across(index), y.down(drawn := max(value, SLIVER * y.high)), y.across(drawn), hour, figure.shown(value))
        for index, (hour, value) in enumerate(values.items())
        if value is not None
    ]
    return Chart(figure.title, figure.of(overall), figure.shown(highest), y.gridlines(figure.style), bars)


def _review(review: QueueReview) -> tuple[QueueReview, str, str]:
    figure = FIGURES[review.measure]
    return review, figure.shown(review.value), figure.shown(review.limit)
