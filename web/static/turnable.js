// Put a figure that can be turned in place of each still picture of a shape.

for (const view of document.querySelectorAll(".turnable")) {
  const { data, layout } = JSON.parse(view.querySelector("script").textContent);
  view.replaceChildren();
  Plotly.newPlot(view, data, layout, { responsive: true, displayModeBar: false, scrollZoom: false });
}
