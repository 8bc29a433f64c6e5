from league.infra.tasks import MINUTE, Runner, Timer, Worker
from league.stories.models import Chronicle
from league.stories.services import chronicles, digests

JOBS = {Chronicle: Runner(chronicles.run_chronicle, Worker.HEAVY)}
MESSAGES = {digests.DIGEST: digests.draft_digest}
TIMERS = [
    Timer(chronicles.ask_for_next_chronicle, 5, Worker.HEAVY),
    Timer(digests.send_digests, 15 * MINUTE, Worker.HEAVY),
]
