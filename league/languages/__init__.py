"""Choosing a language for pages, and keeping the catalogues up to date. `league.infra.languages` switches to one."""
