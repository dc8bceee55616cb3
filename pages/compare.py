"""Other methods, other settings and other rows: how far the result on screen can be trusted."""

from fuzzyapp.ui import comparing
from fuzzyapp.ui.tabbed import tabbed_page

tabbed_page(
    "compare",
    {
        "Side by side": comparing.side_by_side_tab,
        "Sweeps": comparing.sweeps_tab,
        "Stability": comparing.stability_tab,
    },
)
