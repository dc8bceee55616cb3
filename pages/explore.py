"""The clusters, live: the scatter beside the method's own chart."""

import streamlit as st

from fuzzyapp.result import BallsResult, PeaksResult
from fuzzyapp.ui import views
from fuzzyapp.ui.session import current
from fuzzyapp.ui.summary import summary
from fuzzyapp.ui.widgets import lazy_tabs

session = current()
result = session.result()
summary(session, result)

left, right = st.columns([6, 5], gap="medium")
with left:
    views.scatter_view(session, result)

own = ["Decision graph"] if isinstance(result, PeaksResult) else ["Balls"] if isinstance(result, BallsResult) else []
with right:
    tab, place = lazy_tabs(session, f"tab_{result.settings.method}", [*own, "Memberships", "Row"])
with place:
    if tab == "Row":
        views.row_view(session, result)
    elif tab == "Memberships":
        views.heatmap_view(session, result)
    elif isinstance(result, PeaksResult):
        views.decision_view(session, result)
    elif isinstance(result, BallsResult):
        views.balls_view(session, result)
