"""Where the app's own files are, in a clone and in an installed copy."""

from pathlib import Path

PACKAGE = Path(__file__).parent
HOME = PACKAGE / "home" if (PACKAGE / "home" / "app.py").exists() else PACKAGE.parent
