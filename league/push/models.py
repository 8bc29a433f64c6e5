from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class PushKey(models.Model):
    """The site's one pair of keys. Every subscription is tied to it, so it lives in the database and in backups."""

    private = models.CharField(max_length=50)
    public = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.public


class SubscriptionQuerySet(models.QuerySet):
    def in_use(self) -> "SubscriptionQuerySet":
        """A copy of the database at another address must not reach the real site's players."""
        return self.filter(site_url=settings.SITE_URL, user__is_active=True)


class Subscription(models.Model):
    """A browser in which somebody has turned notifications on."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # The hash of the browser's cookie, which outlasts a session.
    device = models.CharField(max_length=64, unique=True)
    system = models.CharField(max_length=20, blank=True)
    site_url = models.TextField()
    endpoint = models.CharField(max_length=2000, unique=True)
    public_key = models.CharField(max_length=100)
    auth_secret = models.CharField(max_length=30)
    created_at = models.DateTimeField(default=timezone.now)
    is_failing = models.BooleanField(default=False)

    objects = SubscriptionQuerySet.as_manager()

    class Meta:
        verbose_name = _("device with notifications")
        verbose_name_plural = _("devices with notifications")

    def __str__(self) -> str:
        return self.system or str(_("A device"))
