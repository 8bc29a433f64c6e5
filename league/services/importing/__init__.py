"""From a file to a competition's history. The command and the wizard share `pipeline`."""
