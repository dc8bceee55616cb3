"""The step-through player."""

from pathlib import Path

from fuzzyapp.ui.chart import plotly_component, plotly_host

_CSS = (Path(__file__).parent / "scripts" / "player.css").read_text(encoding="utf-8")


def player(film: str) -> None:
    """Show the frames of `steps.film`, which the browser plays by itself."""
    plotly_component("player", _CSS)(key="player", data={"film": film, "host": plotly_host()})
