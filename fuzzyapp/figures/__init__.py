"""Charts, as plain Plotly figure dicts. Building `go.Figure` objects would cost more than most fits."""
