from collections.abc import Sequence

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import Model

from league.rules.names import clean_name
from ratings.errors import Refused
from ratings.tiers import Tier, check_tiers


def validate(instance: Model) -> None:
    """`full_clean`, for callers that have no form to do it. Its name, if it has one, is made tidy first."""
    for field in instance._meta.fields:
        if field.name == "name" and (name := field.value_from_object(instance)):
            setattr(instance, field.attname, clean_name(name, field.max_length or len(name)))
    try:
        instance.full_clean()
    except ValidationError as error:
        problems = [
            message if name == NON_FIELD_ERRORS else f"{name}: {message}"
            for name, messages in error.message_dict.items()
            for message in messages
        ]
        raise Refused(" ".join(problems)) from None


def clean_tiers(tiers: Sequence[Tier]) -> tuple[Tier, ...]:
    check_tiers(tiers)
    return tuple(tier._replace(name=clean_name(tier.name)) for tier in tiers)
