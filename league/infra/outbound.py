"""Posting to an address that a user gave, such as a webhook's, without letting it reach a private network."""

import asyncio
import socket
import ssl
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from ipaddress import ip_address

import httpx
from django.conf import settings
from django.utils.translation import gettext as _

from league.infra.receivers import Address, Answer, is_allowed
from ratings.errors import Refused

SECONDS_IN_ALL = 10
SECONDS_TO_CONNECT = 4
ANSWER_BYTES = 1000


def check_url(text: str) -> None:
    """Check what can be checked without the network. The host name is checked each time something is sent."""
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        raise Refused(_("That address cannot be read.")) from None
    if not 0 < (80 if url.port is None else url.port) < 2**16:
        raise Refused(_("A port is a number from 1 to 65535."))
    address = None
    with suppress(ValueError):
        address = ip_address(url.raw_host.decode())
    if address:
        check_address(address)


def post(url: httpx.URL, body: bytes, headers: Mapping[str, str]) -> Answer:
    """Send a POST. The host is looked up once, so DNS cannot give the check one address and the connection another."""
    try:
        found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
        addresses = list(dict.fromkeys(ip_address(each[4][0]) for each in found))
        for address in addresses:
            check_address(address)
        # httpx's own timeouts start again with every byte. Only cancelling bounds a receiver that trickles.
        return asyncio.run(asyncio.wait_for(_post_to_first(addresses, url, body, headers), SECONDS_IN_ALL))
    except (TimeoutError, httpx.TimeoutException):
        return Answer(None, _("It took too long."))
    except (OSError, httpx.HTTPError) as error:
        return Answer(None, (str(error) or type(error).__name__)[:ANSWER_BYTES])


def check_address(address: Address) -> None:
    if not is_allowed(address, settings.WEBHOOK_NETWORKS):
        raise Refused(
            _("%(address)s is not a public address. Whoever runs this site can allow it with WEBHOOK_NETWORKS.")
            % {"address": address}
        )


@cache
def trusted_authorities() -> ssl.SSLContext:
    """Trust the public authorities plus this machine's or SSL_CERT_FILE's. httpx alone would trust only one set."""
    context = httpx.create_ssl_context(trust_env=False)
    context.load_default_certs()
    return context


async def _post_to_first(
    addresses: Sequence[Address], url: httpx.URL, body: bytes, headers: Mapping[str, str]
) -> Answer:
    for address in addresses[:-1]:
        try:
            return await _post(address, url, body, headers)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            continue
    return await _post(addresses[-1], url, body, headers)


async def _post(address: Address, url: httpx.URL, body: bytes, headers: Mapping[str, str]) -> Answer:
    client = httpx.AsyncClient(
        headers={"Host": url.netloc.decode(), "User-Agent": "Ladderhouse", "Accept-Encoding": "identity"},
        timeout=httpx.Timeout(None, connect=SECONDS_TO_CONNECT),
        follow_redirects=False,
        # No proxy from the environment, which would look the name up again.
        trust_env=False,
        verify=trusted_authorities(),
    )
    named = {"sni_hostname": url.raw_host.decode()}
    pinned = url.copy_with(host=str(address))
    async with client, client.stream("POST", pinned, content=body, headers=headers, extensions=named) as response:
        start = b""
        async for chunk in response.aiter_raw():
            start += chunk
            if len(start) >= ANSWER_BYTES:
                break
        text = start[:ANSWER_BYTES].decode(errors="replace").replace("\x00", "")
        return Answer(response.status_code, text, dict(response.headers))
