import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [("league", "0023_outcomes_that_stop_early")]

    operations = [
        migrations.AddField(
            model_name='competition',
            name='description',
            field=models.TextField(blank=True, db_default='', default='', help_text='Shown on its page: who it is for, when you play, whom to ask. Web addresses become links.', max_length=2000, validators=[django.core.validators.MaxLengthValidator(2000), django.core.validators.RegexValidator('\\A[^\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\x7f-\\x9f\\ud800-\\udfff]*\\Z', 'It cannot contain control characters.')], verbose_name='description'),
        ),
        migrations.AddField(
            model_name='player',
            name='picture',
            field=models.CharField(blank=True, db_default='', default='', editable=False, max_length=16),
        ),
        migrations.CreateModel(
            name='Club',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(default='Ladderhouse', max_length=60, verbose_name='name')),
                ('colour', models.CharField(default='#14532d', max_length=7, validators=[django.core.validators.RegexValidator('\\A#[0-9a-fA-F]{6}\\Z', 'Write a colour such as #14532d.')], verbose_name='colour')),
                ('logo', models.BinaryField(blank=True, default=b'')),
                ('logo_token', models.CharField(blank=True, editable=False, max_length=16)),
            ],
            options={
                'verbose_name': 'club',
                'verbose_name_plural': 'club',
                'constraints': [models.CheckConstraint(condition=models.Q(('id', 1)), name='one_club')],
            },
        ),
        migrations.CreateModel(
            name='Picture',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(editable=False, max_length=16)),
                ('image', models.BinaryField()),
                ('player', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pictures', to='league.player')),
            ],
            options={
                'verbose_name': 'picture',
                'verbose_name_plural': 'pictures',
            },
        ),
    ]
