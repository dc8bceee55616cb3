"""What each cluster is, which rows stand for it, and which columns made it."""

from fuzzyapp.ui import explaining
from fuzzyapp.ui.tabbed import tabbed_page

tabbed_page(
    "explain",
    {
        "Profiles": explaining.profiles_tab,
        "Rows": explaining.rows_tab,
        "Columns": explaining.columns_tab,
        "Did the imprecision matter?": explaining.midpoints_tab,
    },
)
