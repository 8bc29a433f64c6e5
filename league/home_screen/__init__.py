"""The site as an app on a phone, which keeps a result while there is no signal."""
