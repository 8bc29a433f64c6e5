from league.infra.tasks import DAY, Runner, Timer, Worker
from league.webhooks import services
from league.webhooks.models import WebhookDelivery

JOBS = {WebhookDelivery: Runner(services.send_delivery, Worker.QUICK)}
TIMERS = [Timer(services.clear_old_deliveries, DAY, Worker.QUICK)]
