"""An invented club for `serve --demo`, built through the same services as a real one."""
