import pytest
from django.test import Client


@pytest.fixture
def phone(open_page, live_server, settings):
    """Opens an address on a small screen, signed in as the user if there is one."""
    settings.SITE_URL = live_server.url

    def phone(user, address):
        page = open_page(width=360, height=740)
        if user:
            (client := Client()).force_login(user)
            name = settings.SESSION_COOKIE_NAME
            page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        page.goto(live_server.url + address)
        return page

    return phone
