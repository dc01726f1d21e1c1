"""A table, and how its columns read as numbers, dates, classes and groups."""
