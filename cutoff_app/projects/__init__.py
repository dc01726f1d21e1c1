"""A project, its edits and its store. Nothing here knows Streamlit."""
