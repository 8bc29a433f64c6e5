from django.db import models


class Usage(models.Model):
    """How much of a rate limit someone has used in one period. The database cache cannot count atomically."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.key}: {self.count}"
