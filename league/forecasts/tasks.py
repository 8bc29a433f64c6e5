from league.forecasts.models import Forecast
from league.forecasts.services import ask_for_next_forecast, run_forecast
from league.infra.tasks import Runner, Timer, Worker

JOBS = {Forecast: Runner(run_forecast, Worker.HEAVY)}
TIMERS = [Timer(ask_for_next_forecast, 5, Worker.HEAVY)]
