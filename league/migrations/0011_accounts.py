from django.db import migrations
from django.db.migrations.state import StateApps
from django.db.models.functions import Lower


def forget_old_addresses(apps: StateApps, schema_editor: object) -> None:
    """allauth's copy of an address outlived an administrator's change, and still signed its holder in."""
    # Not `iexact`: between two columns, SQLite lets an underscore stand for any character.
    addresses = apps.get_model("account", "EmailAddress").objects.alias(lower=Lower("email"))
    addresses.exclude(lower=Lower("user__email")).delete()


class Migration(migrations.Migration):
    dependencies = [("league", "0010_operations"), ("account", "0009_emailaddress_unique_primary_email")]

    operations = [migrations.RunPython(forget_old_addresses, migrations.RunPython.noop)]
