from league.accounts.services import accounts, invitations

MESSAGES = {accounts.RESET: accounts.draft_reset, invitations.INVITATION: invitations.draft_invitation}
