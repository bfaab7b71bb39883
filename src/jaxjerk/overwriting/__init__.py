"""Which files a command may replace. docs/files.md states the rule for users."""
