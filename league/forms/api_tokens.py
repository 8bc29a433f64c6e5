from django import forms
from django.utils.translation import gettext_lazy as _

from league.models import ApiToken


class TokenForm(forms.ModelForm):
    class Meta:
        model = ApiToken
        fields = ["name"]
        help_texts = {"name": _("Such as “Discord bot”, so that you know which one to revoke.")}
