"""The run on screen, one step at a time."""

import streamlit as st

from fuzzyapp.steps import film
from fuzzyapp.ui.link import link_button
from fuzzyapp.ui.player import player
from fuzzyapp.ui.session import current
from fuzzyapp.ui.views import plane_of

session = current()
result = session.result()
plane = plane_of(session, result)
player(film(result, plane.x.title, plane.y.title, session.row))

with st.container(horizontal=True, vertical_alignment="center"):
    st.caption(
        "The arrow keys step and the space bar plays. To change the axes, or to follow a row, choose them on Explore.",
        width="stretch",
    )
    link_button(session)
