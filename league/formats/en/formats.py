"""Times on the 24-hour clock. Django's own end in "a.m.", which doubles a sentence's full stop."""

TIME_FORMAT = "H:i"
DATETIME_FORMAT = "j M Y, H:i"
SHORT_DATETIME_FORMAT = "d/m/Y H:i"
