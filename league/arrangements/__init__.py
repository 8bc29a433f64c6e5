"""Players arrange their own matches, see them all on one page and in one calendar, and are reminded of them."""
