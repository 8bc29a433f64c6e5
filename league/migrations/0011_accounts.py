from django.db import migrations, models
from django.db.migrations.state import StateApps


def forget_old_addresses(apps: StateApps, schema_editor: object) -> None:
    """allauth's copy of an address outlived an administrator's change, and still signed its holder in."""
    apps.get_model("account", "EmailAddress").objects.exclude(email__iexact=models.F("user__email")).delete()


class Migration(migrations.Migration):
    dependencies = [("league", "0010_operations"), ("account", "0009_emailaddress_unique_primary_email")]

    operations = [migrations.RunPython(forget_old_addresses, migrations.RunPython.noop)]
