"""Streamlit state, the sidebar and the widgets that pages share."""
