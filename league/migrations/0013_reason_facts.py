from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("league", "0012_outbox")]

    operations = [migrations.AddField(model_name="auditentry", name="reason_facts", field=models.JSONField(null=True))]
