"""Hand the result on: as files, as a report, as code, or by placing new rows in its clusters."""

from fuzzyapp.ui import sharing
from fuzzyapp.ui.session import current
from fuzzyapp.ui.summary import summary
from fuzzyapp.ui.text import showing_errors
from fuzzyapp.ui.widgets import lazy_tabs

TABS = {"Files": sharing.files_tab, "Show the code": sharing.code_tab, "Assign new rows": sharing.assign_tab}

session = current()
result = session.result()
summary(session, result)
tab, place = lazy_tabs(session, "tab_share", list(TABS))
with place, showing_errors():
    TABS[tab](session, result)
