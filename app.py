"""Start with `streamlit run app.py`, or with `fuzzyapp` once installed."""

import streamlit as st

from fuzzyapp.ui import server, shell


def main() -> None:
    shell.run()


# With a callable, a direct link to a page cannot skip the shell and its sign-in.
app = st.App(main, **server.options())
