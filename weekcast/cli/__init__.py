"""The `weekcast` command."""
