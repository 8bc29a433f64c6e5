"""Mail, from EMAIL_URL to a mail server of the test's own."""

import ssl
from contextlib import contextmanager

import environ
import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.core.management import CommandError, call_command

from league.infra import environment
from tests.support.processes import free_port

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


@pytest.fixture
def authority(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    return authority


@pytest.fixture
def use(settings, monkeypatch):
    def use(url):
        monkeypatch.setenv("EMAIL_URL", url)
        settings.EMAIL_URL = environment.email_url()
        for name, value in environ.Env.email_url_config(settings.EMAIL_URL).items():
            setattr(settings, name, value)

    return use


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        is_encrypted = server.transport.get_extra_info("ssl_object") is not None
        self.append((envelope.rcpt_tos, session.auth_data.password, is_encrypted))
        return "250 OK"


@contextmanager
def mail_server(authority, *, implicit):
    tls, mailbox = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), Mailbox()
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    server = Controller(
        mailbox,
        hostname="127.0.0.1",
        port=free_port(),
        authenticator=lambda *details: AuthResult(success=True, auth_data=details[-1]),
        **({"ssl_context": tls, "auth_require_tls": False} if implicit else {"tls_context": tls}),
    )
    server.start()
    try:
        yield server.port, mailbox
    finally:
        server.stop()


@pytest.mark.parametrize(("scheme", "implicit"), [("smtps", True), ("smtp+ssl", True), ("smtp+tls", False)])
def test_mail_and_its_password_arrive_encrypted(authority, use, scheme, implicit):
    with mail_server(authority, implicit=implicit) as (port, mailbox):
        use(f"{scheme}://club:p%40ss@127.0.0.1:{port}")
        call_command("sendtestemail", "ada@example.com")
    assert mailbox == [(["ada@example.com"], b"p@ss", True)]


@pytest.mark.parametrize(("scheme", "implicit"), [("smtps", True), ("smtp+tls", False)])
def test_a_server_with_an_unknown_certificate_is_sent_nothing(authority, use, scheme, implicit):
    with mail_server(trustme.CA(), implicit=implicit) as (port, mailbox):
        use(f"{scheme}://club:secret@127.0.0.1:{port}")
        with pytest.raises(CommandError, match="certificate verify failed"):
            call_command("sendtestemail", "ada@example.com")
    assert mailbox == []


@pytest.mark.parametrize(("port", "starttls"), [(":587", True), (":25", True), (":465", False), ("", False)])
def test_smtps_means_starttls_only_on_the_ports_that_are_for_it(use, settings, port, starttls):
    use(f"smtps://mail.example{port}")
    assert (starttls, not starttls) == (settings.EMAIL_USE_TLS, settings.EMAIL_USE_SSL)
