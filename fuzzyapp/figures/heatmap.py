"""The membership heatmap: a band per cluster, with rows ordered by cluster and then by strength."""

import numpy as np

from fuzzyapp.figures.style import INK, Figure, Names, axis, cluster_name, colour, figure, plain
from fuzzyapp.result import Result
from fuzzyapp.sampling import sample_note, view_rows

# About one row per pixel; more could not be seen.
_MOST_ROWS = 600
_MOST_CLUSTERS = 60
_NAMED_ROWS = 30
_NUMBERED_CELLS = 120


def membership_heatmap(result: Result, names: Names | None = None) -> Figure:
    rows = view_rows(result.labels, _MOST_ROWS, result.sizes)
    grades = result.grades(rows)
    order = np.lexsort((-grades.max(axis=1), result.labels[rows]))
    rows, grades = rows[order], grades[order]
    count = min(result.n_clusters, _MOST_CLUSTERS)
    grades = grades[:, :count]
    row_names = [plain(name, 24) for name in result.table.row_names(rows)]
    headings = [plain(cluster_name(cluster, names), 20) for cluster in range(count)]
    # One trace per cluster, so that each band fades from nothing to its own colour.
    traces = [
        {
            "type": "heatmap",
            "z": grades[:, [cluster]],
            "x": [cluster - 0.47, cluster + 0.47],
            "zmin": 0,
            "zmax": 1,
            "colorscale": [[0, colour(cluster, 0.03)], [1, colour(cluster)]],
            "showscale": False,
            "customdata": rows[:, None].tolist(),
            "hovertext": [[name] for name in row_names],
            "hovertemplate": f"<b>%{{hovertext}}</b><br>{headings[cluster]}: %{{z:.3f}}<extra></extra>",
            **({"texttemplate": "%{z:.2f}", "textfont": {"color": INK}} if grades.size <= _NUMBERED_CELLS else {}),
        }
        for cluster in range(count)
    ]
    ticks = {"tickvals": list(range(len(rows))), "ticktext": row_names}
    rows_axis = axis("", **ticks) if len(rows) <= _NAMED_ROWS else axis("Rows, by cluster and strength", tickvals=[])
    short = count > 6 and not names
    labels = [str(cluster) for cluster in range(count)] if short else headings
    notes = [sample_note(len(rows), len(result.labels))]
    if count < result.n_clusters:
        notes.append(f"Only the {count} largest clusters are shown.")
    return figure(
        traces,
        note=" ".join(notes).strip(),
        xaxis=axis("Cluster" if short else "", tickvals=list(range(count)), ticktext=labels, showgrid=False),
        yaxis={**rows_axis, "autorange": "reversed", "showgrid": False},
    )
