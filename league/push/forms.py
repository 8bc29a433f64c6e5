from django import forms
from django.core.validators import URLValidator

from league.push.models import Subscription


class SubscriptionForm(forms.Form):
    """What the browser gives a script when it subscribes."""

    # Without a name or a password in it, which would go to the service in place of the site's signature.
    endpoint = forms.RegexField(r"^https://[\w.:-]+/[!-~]*\Z", max_length=2000, validators=[URLValidator()])
    public_key = forms.RegexField(r"^[\w-]+=*\Z", max_length=100)
    auth_secret = forms.RegexField(r"^[\w-]+=*\Z", max_length=30)

    def subscription(self, **fields: object) -> Subscription:
        return Subscription(**self.cleaned_data, **fields)
