"""Every module here and below is loaded, so a feature joins by adding a file. Start from `base.LeagueAdmin`."""

from importlib import import_module
from pkgutil import walk_packages

for module in walk_packages(__path__, f"{__name__}."):
    import_module(module.name)
