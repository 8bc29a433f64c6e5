"""The JSON API. Any module here that has a `router` is served, so a feature joins by adding a file."""
