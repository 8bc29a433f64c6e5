from league.accounts.services import INVITATION, RESET, draft_invitation, draft_reset

MESSAGES = {RESET: draft_reset, INVITATION: draft_invitation}
