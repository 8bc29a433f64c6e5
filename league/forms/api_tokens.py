import secrets

from django import forms
from django.utils.translation import gettext_lazy as _

from league.models import ApiToken


class TokenForm(forms.ModelForm):
    key = forms.CharField(widget=forms.HiddenInput, initial=secrets.token_urlsafe)
    """By this a reload of the page that follows is known."""

    class Meta:
        model = ApiToken
        fields = ["name"]
        help_texts = {"name": _("Such as “Discord bot”, so that you know which one to revoke.")}
