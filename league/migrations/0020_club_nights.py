from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("league", "0019_boxes")]

    operations = [
        migrations.AddField(model_name=name, name="court", field=models.CharField(blank=True, max_length=30))
        for name in ("booking", "fixture", "formerfixture")
    ]
