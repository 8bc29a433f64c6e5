"""Each rating system in plain words. Its module has `steps`, for one player's change, and `rules`."""

from league.web.wording import arena, climb, margin, transfer

WORDING = {"transfer": transfer, "margin": margin, "climb": climb, "arena": arena}
