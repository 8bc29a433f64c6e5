from league.sign_ups.services import sheet

MESSAGES = {sheet.PLACE: sheet.draft_place}
