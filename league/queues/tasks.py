from league.infra.tasks import DAY, MINUTE, Timer, Worker
from league.queues.services import absence, news, passes, timers

MESSAGES = {news.MATCH_FOUND: news.draft_match_found}
TIMERS = [
    Timer(timers.run_queues, 1, Worker.MATCHER),
    Timer(absence.note_presence, 2, Worker.QUICK, needs_site=True),
    Timer(absence.excuse_overload, 2, Worker.QUICK, needs_site=True),
    Timer(timers.record_queue_days, MINUTE, Worker.HEAVY),
    Timer(timers.void_withdrawn_matches, 10 * MINUTE, Worker.HEAVY),
    Timer(passes.raise_reviews, 5 * MINUTE, Worker.HEAVY),
    Timer(timers.clear_old_lobbies, DAY, Worker.HEAVY),
]
