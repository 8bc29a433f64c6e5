from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.models.fields import TypedJSONField
from league.models.queue import MAX_LABEL_LENGTH, Queue
from league.rules.matchmaking.servers import Failure


class GameServer(models.Model):
    queue = models.ForeignKey(Queue, models.CASCADE, db_index=False, related_name="servers")
    name = models.SlugField(_("name"), max_length=MAX_LABEL_LENGTH, db_index=False)
    region = models.CharField(_("region"), max_length=MAX_LABEL_LENGTH, blank=True)
    # Only ever shown. The site connects to no game server.
    address = models.CharField(_("address for players"), max_length=200, blank=True)

    reported_at = models.DateTimeField(_("last heard from"), null=True, editable=False)
    score = models.FloatField(_("score"), default=1, editable=False)
    benched_until = models.DateTimeField(default=timezone.now, editable=False)
    failed_connections = models.PositiveSmallIntegerField(default=0, editable=False)
    tick_delay = models.FloatField(default=0, editable=False)
    handshakes = TypedJSONField(shape="league.rules.matchmaking.servers.Handshakes", default=tuple)

    class Meta:
        ordering = ["name"]
        verbose_name = _("game server")
        verbose_name_plural = _("game servers")
        constraints = [models.UniqueConstraint(fields=["queue", "name"], name="server_name_unique")]

    def __str__(self) -> str:
        return self.name


class ServerFailure(models.Model):
    KINDS = {
        Failure.SLOW_HANDSHAKE.value: _("Benched for a slow handshake"),
        Failure.FAILED_CONNECTION.value: _("A connection failed"),
        Failure.UNREACHABLE.value: _("Benched after repeated failed connections"),
        Failure.DEGRADED.value: _("Ping or packet loss rose during a match"),
    }

    server = models.ForeignKey(GameServer, models.CASCADE, related_name="failures")
    kind = models.CharField(max_length=20, choices=KINDS)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.get_kind_display()
