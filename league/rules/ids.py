"""What can be the id of a row. A number that is any larger makes the database fail rather than find nothing."""

LARGEST_ID = 2**63 - 1


def is_id(text: str) -> bool:
    return text.isdecimal() and len(text) < len(str(LARGEST_ID))
