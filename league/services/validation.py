from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import Model

from ratings.errors import Refused


def validate(instance: Model) -> None:
    """`full_clean`, for callers that have no form to do it."""
    try:
        instance.full_clean()
    except ValidationError as error:
        problems = [
            message if name == NON_FIELD_ERRORS else f"{name}: {message}"
            for name, messages in error.message_dict.items()
            for message in messages
        ]
        raise Refused(" ".join(problems)) from None
