"""One module for each question, which turns its result into sections."""
