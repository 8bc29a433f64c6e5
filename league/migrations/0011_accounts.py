from django.db import migrations, models


def forget_old_addresses(apps, schema_editor):
    """allauth's copy of an address outlived an administrator's change, and still signed its holder in."""
    apps.get_model("account", "EmailAddress").objects.exclude(email__iexact=models.F("user__email")).delete()


class Migration(migrations.Migration):
    dependencies = [("league", "0010_operations"), ("account", "0009_emailaddress_unique_primary_email")]

    operations = [migrations.RunPython(forget_old_addresses, migrations.RunPython.noop)]
