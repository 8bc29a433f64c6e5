import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('league', '0009_outbox'),
    ]

    operations = [
        migrations.AlterModelTable("Rehearsal", "league_rehearsal"),
        migrations.RenameModel("Rehearsal", "PreviewJob"),
        migrations.RenameField("previewjob", "forecast", "preview"),
        migrations.AddField(
            model_name='auditentry',
            name='reason_facts',
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name='appeal',
            name='decision',
            field=models.CharField(blank=True, choices=[('reinstated', 'Reinstate: lift the sanction, and start a trial period (calibration)'), ('overturned', 'Overturn: it was a mistake, so give back the gains that it cost'), ('rejected', 'Reject: the sanction stays')], max_length=10),
        ),
        migrations.AlterField(
            model_name='competition',
            name='carry_over',
            field=models.BooleanField(blank=True, help_text='By default, ratings are carried over only in the Margin system.', null=True, verbose_name='carry ratings over'),
        ),
        migrations.AlterField(
            model_name='competition',
            name='carry_source',
            field=models.ForeignKey(blank=True, help_text='By default, the last finished season of the same game and kind.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='league.competition', verbose_name='carry over from'),
        ),
        migrations.AlterField(
            model_name='competition',
            name='confirm_hours',
            field=models.PositiveSmallIntegerField(default=24, help_text='After this, an uncontested result counts. If the sides must agree, the organisers decide.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(720)], verbose_name='hours to confirm'),
        ),
        migrations.AlterField(
            model_name='competition',
            name='contest_days',
            field=models.PositiveSmallIntegerField(default=7, help_text='For a result that started to count without being confirmed.', validators=[django.core.validators.MaxValueValidator(365)], verbose_name='days to contest'),
        ),
        migrations.AlterField(
            model_name='competition',
            name='discipline',
            field=models.ForeignKey(help_text='The game or sport, with the ways in which its matches can end.', on_delete=django.db.models.deletion.PROTECT, related_name='competitions', to='league.discipline', verbose_name='discipline'),
        ),
        migrations.AlterField(
            model_name='competition',
            name='mode',
            field=models.CharField(choices=[('ranked', 'Ladder'), ('championship', 'League'), ('bracket', 'Knockout')], default='ranked', max_length=20, verbose_name='kind'),
        ),
        migrations.AlterField(
            model_name='event',
            name='status',
            field=models.CharField(choices=[('scheduled', 'Scheduled'), ('reported', 'Reported'), ('disputed', 'Disputed'), ('final', 'Final'), ('void', 'Void'), ('reversed', 'Void, with its points handed back'), ('removed', 'Removed')], default='final', max_length=10, verbose_name='status'),
        ),
        migrations.AlterField(
            model_name='externalid',
            name='uid',
            field=models.CharField(max_length=191, validators=[django.core.validators.RegexValidator('\\A[!-~]+\\Z', 'Use no spaces or accents.')], verbose_name='id on that service'),
        ),
        migrations.AlterField(
            model_name='outcometype',
            name='is_usual',
            field=models.BooleanField(default=False, help_text='A match gets this outcome unless another is chosen.', verbose_name='usual'),
        ),
        migrations.AlterField(
            model_name='outcometype',
            name='loser_points',
            field=models.SmallIntegerField(default=0, help_text='For leagues only.', verbose_name="loser's points"),
        ),
        migrations.AlterField(
            model_name='outcometype',
            name='multiplier',
            field=models.FloatField(default=1, help_text='Multiplies the rating points at stake: 0.5 halves them.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)], verbose_name='multiplier'),
        ),
        migrations.AlterField(
            model_name='outcometype',
            name='winner_points',
            field=models.SmallIntegerField(default=3, help_text='For leagues only.', verbose_name="winner's points"),
        ),
        migrations.AlterField(
            model_name='queuestep',
            name='gap',
            field=models.PositiveIntegerField(blank=True, help_text="Between the teams' average ratings. Empty is no limit.", null=True, verbose_name='largest team gap'),
        ),
        migrations.AlterField(
            model_name='recalculation',
            name='changes',
            field=models.PositiveIntegerField(default=1, verbose_name='changes included'),
        ),
        migrations.AlterField(
            model_name='serverfailure',
            name='kind',
            field=models.CharField(choices=[('slow_handshake', 'Taken out of use after a slow connection'), ('failed_connection', 'A connection failed'), ('unreachable', 'Taken out of use after repeated failed connections'), ('degraded', 'Ping or packet loss rose during a match')], max_length=20),
        ),
        migrations.RemoveConstraint(
            model_name='previewjob',
            name='rehearsal_unique',
        ),
        migrations.RenameIndex(
            model_name='previewjob',
            new_name='previewjob_owed',
            old_name='rehearsal_owed',
        ),
        migrations.AlterField(
            model_name='previewjob',
            name='competition',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='preview_jobs', to='league.competition'),
        ),
        migrations.AddConstraint(
            model_name='previewjob',
            constraint=models.UniqueConstraint(fields=('competition', 'key'), name='preview_job_unique'),
        ),
    ]
