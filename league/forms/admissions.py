from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from league.models import Player

MOST_LISTED = 100


class AccountChoices(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: Any) -> str:
        names = {"name": obj, "account": obj.user, "voucher": obj.vouched_by}
        if obj.vouched_by_id == obj.user_id:
            return _("%(name)s: the account %(account)s, which chose that name itself") % names
        if obj.vouched_by:
            return _("%(name)s: the account %(account)s, according to %(voucher)s") % names
        return _("%(name)s: the account %(account)s") % names


class LettingInForm(forms.Form):
    def __init__(self, kept_out: QuerySet[Player], data: Any) -> None:
        super().__init__(data)
        listed = list(kept_out.order_by("key").values_list("pk", flat=True)[:MOST_LISTED])
        self.fields["players"] = AccountChoices(
            Player.objects.filter(pk__in=listed).select_related("user", "vouched_by").order_by("key"),
            label=_("Tick each account that is really that player's"),
            help_text=_("If an account is someone else's, a site administrator can take it off the player."),
            error_messages={"required": _("Tick at least one.")},
        )
