from league.queues.services.departures import reconsider_ticket as reconsider_ticket
from league.queues.services.departures import withdraw as withdraw
