from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q
from django.db.models.expressions import Combinable

from league.accounts.services import erase_factors
from league.core import hooks
from league.core.queries.two_factor import held_back


@hooks.header_facts.register
def must_set_up_two_factor(user: User) -> dict[str, Combinable | Q]:
    return {"is_held_back": held_back()} if settings.STAFF_TWO_FACTOR else {}


@hooks.account_anonymised.register
def forget_factors(account: User) -> None:
    erase_factors(account)
