"""Sections drawn in each medium, and the rule written in each language."""
