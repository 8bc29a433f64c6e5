"""Nothing here connects to anything but the tests' own receiver."""

import socket
import ssl
import subprocess
from ipaddress import ip_address, ip_network
from shutil import which

import httpx
import pytest

from league.infra import outbound
from league.infra.receivers import is_allowed
from league.webhooks.models import Webhook
from league.webhooks.services import save_webhook
from ratings.errors import Refused
from tests.support.loopback import serving


@pytest.fixture
def resolve_to(monkeypatch):
    """Stands in for the resolver, and returns the names that it was asked for."""

    def resolve_to(*addresses):
        asked = []

        def resolve(host, port, *args, **kwargs):
            asked.append(host)
            return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (each, 0)) for each in addresses]

        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        return asked

    return resolve_to


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "192.0.0.100",
        "224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff0e::1", "::ffff:10.0.0.1",
        "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::",
    ],
)  # fmt: skip
def test_these_addresses_are_not_public(address):
    assert not is_allowed(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34", "10.0.0.7"])
def test_public_addresses_are_allowed_and_so_are_the_sites_own_networks(address):
    assert is_allowed(ip_address(address), [ip_network("10.0.0.0/24")])


def test_a_name_with_any_private_address_is_refused_before_connecting(resolve_to, monkeypatch):
    monkeypatch.setattr(outbound, "_post_to_first", lambda *args: pytest.fail("It tried to connect."))
    resolve_to("93.184.216.34", "10.0.0.1")
    with pytest.raises(Refused, match=r"10\.0\.0\.1 is not a public address"):
        outbound.post(httpx.URL("https://hooks.example/"), b"", {})


def test_the_name_is_looked_up_once_and_proxies_are_ignored(receiver, resolve_to, monkeypatch):
    asked = resolve_to("127.0.0.1")
    with serving(lambda request: (502, {}, b"")) as proxy:
        monkeypatch.delenv("no_proxy", raising=False)
        monkeypatch.delenv("NO_PROXY", raising=False)
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy}")
        assert outbound.post(httpx.URL(f"http://hooks.example:{receiver.port}/"), b"{}", {}).status == 200
    assert asked == [b"hooks.example"]
    assert receiver.requests[0].headers["Host"] == f"hooks.example:{receiver.port}"


@pytest.mark.skipif(not which("openssl"), reason="needs openssl to make a certificate")
def test_the_certificate_is_checked_against_the_name(receiver, resolve_to, monkeypatch, tmp_path):
    make = "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=x -addext subjectAltName=DNS:hooks.example"
    subprocess.run(["openssl", *make.split()], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    monkeypatch.setattr(outbound, "trusted_authorities", outbound.trusted_authorities.__wrapped__)
    public = httpx.create_ssl_context(trust_env=False).get_ca_certs(binary_form=True)
    assert set(public) < set(outbound.trusted_authorities().get_ca_certs(binary_form=True))
    resolve_to("127.0.0.1")
    with serving(lambda request: (204, {"Content-Length": "0"}, b""), tls) as port:
        assert outbound.post(httpx.URL(f"https://hooks.example:{port}/"), b"", {}).status == 204
        assert "mismatch" in outbound.post(httpx.URL(f"https://other.example:{port}/"), b"", {}).text


@pytest.mark.parametrize(
    "url",
    [
        "http://127.0.0.1/",
        "http://[::1]/",
        "ftp://hooks.example/",
        "https://hooks.example:99999/",
        "https://a.example/\0",
    ],
)
def test_an_address_that_cannot_work_is_not_saved(db, url):
    with pytest.raises(Refused):
        save_webhook(Webhook(name="Hook", url=url), None)
    assert not Webhook.objects.exists()
