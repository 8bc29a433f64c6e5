from league.accounts.models import Invitation, SignInProvider
from league.accounts.services import invite
from league.core.models import ExternalId
from league.webhooks.models import Webhook
from tests.access.table import (
    ADMINISTRATOR,
    ANY_ORGANISER,
    ANYONE,
    CONFIDENTIAL,
    SIGNED_IN,
    STAFF,
    Route,
    model_pages,
    row_pages,
)


def furnish(site):
    invitation = Invitation(purpose=Invitation.Purpose.VIEW, competition=site.competition)
    link = invite(invitation, site.users["organiser"])
    webhook = Webhook.objects.create(
        name=f"{CONFIDENTIAL} channel", url="https://example.invalid/", competition=site.competition, active=False
    )
    return {
        "invitation": invitation.pk,
        "invitation_token": link.split("/")[-2],
        "externalid": ExternalId.objects.create(player_id=site.values["opponent"], provider="steam", uid="7").pk,
        "signinprovider": SignInProvider.objects.create(provider="discord", name="Discord", secret=CONFIDENTIAL).pk,
        "webhook": webhook.pk,
        "webhookdelivery": webhook.deliveries.create(topic="test", competition=site.competition).pk,
    }


OPEN_PAGES = [
    *("login", "logout", "signup", "inactive", "password/reset", "password/reset/done", "password/reset/key/1-x"),
    *("connections/signup", "connections/cancelled", "discord/login", "discord/login/callback"),
    *("oidc/none/login", "oidc/none/login/callback"),
]

ROUTES = [
    Route("/accounts/", SIGNED_IN),
    *(Route(f"/accounts/{page}/", ANYONE, works=False) for page in OPEN_PAGES),
    *(Route(f"/accounts/{page}/", SIGNED_IN) for page in ("email", "password/change", "password/set", "connections")),
    Route("/accounts/reauthenticate/", SIGNED_IN, works=False),
    Route("/invitation/", ANYONE, works=False),
    Route("/invitation/{invitation_token}/", ANYONE, admits=True),
    *model_pages("invitation", ANY_ORGANISER, STAFF),
    Route("/admin/league/invitation/add/?competition={competition}", STAFF),
    *row_pages("invitation", STAFF, "revoke"),
    *row_pages("competition", STAFF, "invite-players", "let-in"),
    *model_pages("user", ADMINISTRATOR, ADMINISTRATOR, app="auth"),
    Route("/admin/auth/user/{user}/password/", ADMINISTRATOR, works=False),
    Route("/admin/auth/user/{user}/reset-link/", ADMINISTRATOR),
    *model_pages("externalid", ADMINISTRATOR, ADMINISTRATOR),
    *model_pages("signinprovider", ADMINISTRATOR, ADMINISTRATOR),
    *model_pages("webhook", ADMINISTRATOR, ADMINISTRATOR),
    *row_pages("webhook", ADMINISTRATOR, "test", "secret"),
    *model_pages("webhookdelivery", ADMINISTRATOR, ADMINISTRATOR),
    Route("/admin/league/message/", ADMINISTRATOR, works=False),
    *row_pages("webhookdelivery", ADMINISTRATOR, "progress", "retry", works=False),
]
