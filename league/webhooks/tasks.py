from league.infra.tasks import DAY, Runner, Timer, Worker
from league.webhooks.models import WebhookDelivery
from league.webhooks.services import deliveries

JOBS = {WebhookDelivery: Runner(deliveries.send_delivery, Worker.QUICK)}
TIMERS = [Timer(deliveries.clear_old_deliveries, DAY, Worker.QUICK)]
