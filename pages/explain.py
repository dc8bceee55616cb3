"""What each cluster is, which rows stand for it, and which columns made it."""

from fuzzyapp.ui import explaining
from fuzzyapp.ui.row_panel import row_dialog
from fuzzyapp.ui.session import current
from fuzzyapp.ui.summary import summary
from fuzzyapp.ui.text import showing_errors
from fuzzyapp.ui.widgets import lazy_tabs

TABS = {
    "Profiles": explaining.profiles_tab,
    "Rows": explaining.rows_tab,
    "Columns": explaining.columns_tab,
    "Did the imprecision matter?": explaining.midpoints_tab,
}

session = current()
result = session.result()
summary(session, result)
tab, place = lazy_tabs(session, "tab_explain", list(TABS))
with place, showing_errors():
    TABS[tab](session, result)
    row_dialog(session, result)
