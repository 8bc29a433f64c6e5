from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string


def send_templated(template: str, address: str, **context: object) -> None:
    """The template's first paragraph is the subject. This waits for the mail server, so call it from a job."""
    text = render_to_string(template, {**context, "site_url": settings.SITE_URL})
    subject, _break, body = text.strip().partition("\n\n")
    send_mail(" ".join(subject.split()), body, None, [address])
