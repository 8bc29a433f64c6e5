"""Django looks here for the app's models. Each is defined in its feature's folder, and imported from there."""

from league import features

features.load("models")
