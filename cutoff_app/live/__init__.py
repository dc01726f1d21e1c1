"""The panel that moves with the slider, in the app and in the memo."""
