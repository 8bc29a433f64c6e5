"""Django looks here for the app's models. Each is defined in its feature's folder, and imported from there."""

import league.infra.languages  # noqa: F401
from league import features

features.load("models")
