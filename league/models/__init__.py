from league.models.audit import AuditEntry as AuditEntry
from league.models.competition import Competition as Competition
from league.models.discipline import Discipline as Discipline
from league.models.discipline import OutcomeType as OutcomeType
from league.models.event import Adjustment as Adjustment
from league.models.event import Event as Event
from league.models.event import Match as Match
from league.models.event import Participant as Participant
from league.models.event import StartingRating as StartingRating
from league.models.event import Submission as Submission
from league.models.external_id import ExternalId as ExternalId
from league.models.imports import *  # noqa: F403
from league.models.invitation import AccountMail as AccountMail
from league.models.invitation import Invitation as Invitation
from league.models.job import Job as Job
from league.models.ledger import LedgerRow as LedgerRow
from league.models.ledger import PreviousRank as PreviousRank
from league.models.ledger import Standing as Standing
from league.models.player import Player as Player
from league.models.player import Team as Team
from league.models.recalculation import Recalculation as Recalculation
from league.models.webhook import Webhook as Webhook
from league.models.webhook import WebhookDelivery as WebhookDelivery
from league.models.what_if import *  # noqa: F403
