"""Short months, since dates stand in narrow columns."""

DATE_FORMAT = "j N Y"
DATETIME_FORMAT = "j N Y, H:i"
