"""Playing from Discord and Slack: one set of commands, and a thin adapter for each platform."""
