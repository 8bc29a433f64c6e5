from typing import Any

from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _


class FirstAdministratorForm(UserCreationForm):
    class Meta:
        model = User
        fields = ("username", "email")
        help_texts = {
            "username": _("Letters, digits and @ . + - _ with no spaces."),
            "email": _("Optional. For alerts, if this site is set up to send email."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, label_suffix="", **kwargs)
        self.fields["password1"].help_text = _("At least 8 characters, and not a common password.")
        self.fields["password2"].label = _("Password again")
        self.fields["password2"].help_text = ""
