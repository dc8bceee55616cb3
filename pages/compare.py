"""Other methods, other settings and other rows: how far the result on screen can be trusted."""

from fuzzyapp.ui import comparing
from fuzzyapp.ui.row_panel import row_dialog
from fuzzyapp.ui.session import current
from fuzzyapp.ui.summary import summary
from fuzzyapp.ui.text import showing_errors
from fuzzyapp.ui.widgets import lazy_tabs

TABS = {
    "Side by side": comparing.side_by_side_tab,
    "Sweeps": comparing.sweeps_tab,
    "Stability": comparing.stability_tab,
}

session = current()
result = session.result()
summary(session, result)
tab, place = lazy_tabs(session, "tab_compare", list(TABS))
with place, showing_errors():
    TABS[tab](session, result)
    row_dialog(session, result)
