from django.utils.translation import gettext as _

from league.models import Competition
from ratings.errors import Refused


def competition_named(slug: str) -> Competition:
    """For commands, which may see everything."""
    try:
        return Competition.objects.get(slug=slug)
    except Competition.DoesNotExist:
        known = ", ".join(Competition.objects.order_by("-pk").values_list("slug", flat=True)[:20])
        message = _("There is no competition “%(slug)s”.") % {"slug": slug}
        if known:
            message += " " + _("There are: %(known)s.") % {"known": known}
        raise Refused(message) from None
