from league.chat.services.channels import tie_channel
from tests.access.table import ANY_ORGANISER, NOBODY, STAFF, model_pages, post, row_pages


def furnish(site):
    return {"channel": tie_channel(site.competition, "discord", "200", "300", None).pk}


ROUTES = [
    post("/chat/slack/", NOBODY, {}),
    post("/chat/discord/", NOBODY, {}),
    *model_pages("channel", ANY_ORGANISER, STAFF),
    *row_pages("channel", STAFF, "extras", "untie"),
    post("/admin/league/channel/{channel}/claim/", STAFF, {}, works=False),
]
