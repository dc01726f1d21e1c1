"""Figures and sentences, shared by the pages, the command line and the exports."""
