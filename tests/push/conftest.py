"""A stand-in for a browser's push service, on loopback. It reads messages without the site's libraries."""

import hmac
import json
import secrets
import ssl
from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network
from types import SimpleNamespace

import jwt
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat
from django.test import Client

from league.infra import outbound
from tests.support.loopback import serving

PAGE = "/accounts/notifications/"


def point_of(key):
    return key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def key_at(point):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


def decrypt(body, key, auth):
    """RFC 8291, section 3.4."""

    def derive(salt, material, info, length):
        return hmac.digest(hmac.digest(salt, material, "sha256"), info + b"\1", "sha256")[:length]

    salt, record_size, sender, sealed = body[:16], int.from_bytes(body[16:20]), body[21:86], body[86:]
    assert (body[20], len(sealed) < record_size, len(body) <= 4096) == (65, True, True)
    material = derive(auth, key.exchange(ec.ECDH(), key_at(sender)), b"WebPush: info\0" + point_of(key) + sender, 32)
    cipher = AESGCM(derive(salt, material, b"Content-Encoding: aes128gcm\0", 16))
    padded = cipher.decrypt(derive(salt, material, b"Content-Encoding: nonce\0", 12), sealed, None).rstrip(b"\0")
    assert padded.endswith(b"\2")
    return padded[:-1]


class Service:
    def __init__(self):
        self.requests, self.answers = [], []
        self.key, self.auth = ec.generate_private_key(ec.SECP256R1()), secrets.token_bytes(16)

    def __call__(self, request):
        self.requests.append(request)
        return *(self.answers.pop(0) if self.answers else (201, {})), b""

    def subscription(self, name):
        keys = {"public_key": point_of(self.key), "auth_secret": self.auth}
        encoded = {field: urlsafe_b64encode(raw).decode().rstrip("=") for field, raw in keys.items()}
        return {"endpoint": f"https://127.0.0.1:{self.port}/{name}", **encoded}

    def subscribe(self, user, name="phone", client=None, **changes):
        if client is None:
            (client := Client()).force_login(user)
        client.answer = client.post(PAGE, self.subscription(name) | changes, follow=True).text
        return client

    def received(self):
        """What has arrived since this was last asked, once its signature (RFC 8292) has been checked."""
        found, self.requests = self.requests, []
        return [self._read(request) for request in found]

    def _read(self, request):
        token, site_key = request.headers["Authorization"].removeprefix("vapid t=").split(",k=")
        signer = key_at(urlsafe_b64decode(f"{site_key}=="))
        claims = jwt.decode(token, signer, ["ES256"], {"verify_exp": False}, audience=f"https://127.0.0.1:{self.port}")
        assert request.headers["Content-Encoding"] == "aes128gcm"
        content = decrypt(request.body, self.key, self.auth).decode()
        sent = {"to": request.path[1:], "ttl": int(request.headers["TTL"]), "urgency": request.headers["Urgency"]}
        return SimpleNamespace(**json.loads(content), **sent, content=content, claims=claims, site_key=site_key)


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    key, now, name = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), x509.Name.from_rfc4514_string("CN=x")
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    made = made.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
    (file := tmp_path_factory.mktemp("push") / "service.pem").write_bytes(
        key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        + made.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM)
    )
    return file


@pytest.fixture
def service(db, settings, monkeypatch, certificate):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    monkeypatch.setattr(outbound, "trusted_authorities", lambda: ssl.create_default_context(cafile=certificate))
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate)
    service = Service()
    with serving(service, tls) as service.port:
        yield service
