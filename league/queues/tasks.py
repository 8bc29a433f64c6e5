from league.infra.tasks import DAY, MINUTE, Runner, Timer, Worker
from league.queues.models import LobbyMail
from league.queues.services import news, passes, timers

JOBS = {LobbyMail: Runner(news.send_lobby_mail, Worker.QUICK)}
TIMERS = [
    Timer(timers.run_queues, 1, Worker.MATCHER),
    Timer(timers.record_queue_days, MINUTE, Worker.HEAVY),
    Timer(timers.void_withdrawn_matches, 10 * MINUTE, Worker.HEAVY),
    Timer(passes.raise_reviews, 5 * MINUTE, Worker.HEAVY),
    Timer(timers.clear_old_lobbies, DAY, Worker.HEAVY),
]
