from league.arrangements.services import reminders, times
from league.infra.tasks import DAY, MINUTE, Timer, Worker

MESSAGES = {
    times.NEWS: times.draft_news,
    reminders.REMINDER: reminders.draft_reminder,
    reminders.NUDGE: reminders.draft_nudge,
}
TIMERS = [
    Timer(reminders.send_reminders, 5 * MINUTE, Worker.HEAVY),
    Timer(reminders.clear_old_reminders, DAY, Worker.QUICK),
]
