"""Hand the result on: as files, as a report, as code, or by placing new rows in its clusters."""

from fuzzyapp.ui import sharing
from fuzzyapp.ui.tabbed import tabbed_page

tabbed_page(
    "share", {"Files": sharing.files_tab, "Show the code": sharing.code_tab, "Assign new rows": sharing.assign_tab}
)
