"""Start with `streamlit run app.py`, or with `fuzzyapp` once installed."""

import os

import streamlit as st

from fuzzyapp.ui import server, shell

# As in the command, for those who start here.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> None:
    shell.run()


# With a callable, a direct link to a page cannot skip the shell and its sign-in.
app = st.App(main, **server.options())
