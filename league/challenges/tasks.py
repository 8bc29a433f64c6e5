from league.challenges.services import challenges, deadlines
from league.infra.tasks import MINUTE, Timer, Worker

MESSAGES = {challenges.NEWS: challenges.draft_news}
TIMERS = [Timer(deadlines.enforce_deadlines, MINUTE, Worker.QUICK, needs_site=True)]
