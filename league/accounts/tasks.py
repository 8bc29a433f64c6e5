from league.accounts.models import AccountMail
from league.accounts.services import mail
from league.infra.tasks import DAY, Runner, Timer, Worker

JOBS = {AccountMail: Runner(mail.send_account_mail, Worker.QUICK)}
TIMERS = [Timer(mail.clear_old_mail, DAY, Worker.QUICK)]
