"""Results as tables, which the pages, the command line and the exports each draw their way."""
