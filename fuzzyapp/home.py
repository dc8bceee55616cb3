"""Where `app.py`, `pages/` and `sample_data/` are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
HOME = _PACKAGE if (_PACKAGE / "app.py").exists() else _PACKAGE.parent
