from league.infra.tasks import HOUR, Timer, Worker
from league.push.services.devices import clear_closed_accounts

TIMERS = [Timer(clear_closed_accounts, HOUR, Worker.QUICK)]
