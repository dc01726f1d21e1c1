"""The `cutoff` command."""
