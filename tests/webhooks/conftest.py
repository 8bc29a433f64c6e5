import json
from ipaddress import ip_network

import pytest

from league.webhooks.models import Webhook, WebhookDelivery
from league.webhooks.services import save_webhook, send_delivery
from tests.support.loopback import serving


class Receiver:
    def __init__(self):
        self.requests, self.answers = [], []

    def __call__(self, request):
        self.requests.append(request)
        return self.answers.pop(0) if self.answers else (200, {}, b"ok")

    def webhook(self, path="/hook", **fields):
        webhook = Webhook(**{"name": "Hook", "format": "json", "url": f"http://127.0.0.1:{self.port}{path}", **fields})
        save_webhook(webhook, None)
        return webhook

    def collect(self):
        """Do as a worker would until nothing is due, and return the bodies that arrived."""
        already = len(self.requests)
        while due := WebhookDelivery.objects.due().order_by("-pk").first():
            send_delivery(due.pk)
        return [json.loads(each.body) for each in self.requests[already:]]


@pytest.fixture
def receiver(db, settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    receiver = Receiver()
    with serving(receiver) as receiver.port:
        yield receiver
