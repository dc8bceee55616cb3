// One chart. Plotly.react on a lasting element keeps the zoom, which st.plotly_chart loses on every change.

const charts = new WeakMap();

// What a point stands for: its customdata, which for a heatmap's cell is one level deeper.
const valueOf = (point) => point.customdata ?? null;

function listen(chart) {
  const { plot } = chart;
  const send = (action, points) => {
    if (!chart.data.reports.includes(action)) return;
    const values = points.map(valueOf).filter((value) => value !== null);
    if (values.length || action === "click") {
      chart.trigger("event", { action, values, x: points[0]?.x, y: points[0]?.y });
    }
  };
  plot.on("plotly_click", (event) => send("click", event.points.slice(0, 1)));
  plot.on("plotly_selected", (event) => {
    // Redrawing repeats this event without a range; only a hand's drag has one.
    if (!event?.range || chart.drawing) return;
    if (chart.data.reports.includes("select")) send("select", event.points);
    else chart.selected = new Set(event.points.map(valueOf));
  });
  plot.on("plotly_deselect", () => {
    if (!chart.drawing) chart.selected = null;
  });
}

// Rows move between traces when a knob turns, so a selection is kept by row and not by position.
function reselect(figure, selected) {
  for (const trace of figure.data) {
    if (trace.customdata?.dtype !== "i4" || !trace.type.startsWith("scatter")) continue;
    const rows = new Int32Array(Uint8Array.from(atob(trace.customdata.bdata), (c) => c.charCodeAt(0)).buffer);
    trace.selectedpoints = [...rows.keys()].filter((position) => selected.has(rows[position]));
  }
}

async function draw(chart) {
  const Plotly = await loadPlotly(chart.data.host);
  // Read after the wait, so that only the newest figure is drawn.
  const { data, plot } = chart;
  const json = themed(data.figure, plot, data.host);
  if (json === chart.json || !plot.isConnected) return;
  chart.json = json;
  const figure = JSON.parse(json);
  if (chart.revision !== data.revision) {
    chart.revision = data.revision;
    chart.selected = null;
    Plotly.purge(plot);
  }
  if (chart.selected) reselect(figure, chart.selected);
  const fresh = !plot._fullLayout;
  // A new selectionrevision drops the old box, whose points may have moved.
  figure.layout.selectionrevision = ++chart.draws;
  figure.layout.font = { family: getComputedStyle(plot).fontFamily, ...figure.layout.font };
  chart.config ??= plotlyConfig(Plotly, data.host, data.name);
  chart.drawing = true;
  try {
    await Plotly.react(plot, figure.data, figure.layout, chart.config);
  } finally {
    chart.drawing = false;
  }
  if (fresh) listen(chart);
  plot.dataset.draws = chart.draws;
}

export default function ({ data, parentElement, setTriggerValue }) {
  let chart = charts.get(parentElement);
  if (!chart) {
    const plot = parentElement.appendChild(document.createElement("div"));
    chart = { plot, draws: 0, queue: Promise.resolve(), release: keepFitted(plot) };
    charts.set(parentElement, chart);
  }
  Object.assign(chart, { data, trigger: setTriggerValue });
  chart.plot.dataset.chart = data.name;
  chart.plot.style.height = `${data.height}px`;
  chart.plot.setAttribute("role", "figure");
  chart.plot.setAttribute("aria-label", data.description);
  chart.queue = chart.queue.then(() => draw(chart)).catch((error) => (chart.plot.textContent = error.message));
  return () => {
    chart.release();
    chart.plot.remove();
    charts.delete(parentElement);
  };
}
