"""Short months, since dates stand in narrow columns."""

DATE_FORMAT = "j b Y"
DATETIME_FORMAT = "j b Y, H:i"
