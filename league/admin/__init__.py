"""Every module here is loaded, so a feature joins the admin by adding a file. Start from `base.LeagueAdmin`."""

from importlib import import_module
from pkgutil import iter_modules

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
