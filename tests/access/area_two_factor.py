from tests.access.table import ADMINISTRATOR, ANYONE, SIGNED_IN, Route

OWN_PAGES = ["", "app/", "passkey/", "codes/", "codes/new/", "codes/download/", "1/remove/"]

ROUTES = [
    *(Route(f"/accounts/two-factor/{page}", SIGNED_IN) for page in OWN_PAGES),
    Route("/accounts/two-factor/sign-in/", ANYONE, works=False),
    Route("/admin/auth/user/{user}/reset-factors/", ADMINISTRATOR),
]
