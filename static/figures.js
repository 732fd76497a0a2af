// Draws each .figure from the JSON inside it. plotly.js is fetched only once a page has one.

let plotly;

function loadPlotly(src) {
  plotly ??= new Promise((onload) => document.head.append(Object.assign(document.createElement("script"), { src, onload })));
  return plotly;
}

async function draw(element) {
  const source = element.querySelector("script");
  if (!source) return;
  const { data, layout } = JSON.parse(source.textContent);
  source.remove();
  element.style.minHeight = `${layout.height ?? 450}px`;
  await loadPlotly(element.dataset.plotly);
  layout.font = { ...layout.font, color: getComputedStyle(element).color };
  await Plotly.newPlot(element, data, layout, {
    responsive: true,
    displaylogo: false,
    showSendToCloud: false,
    modeBarButtons: [["toImage"]],
    toImageButtonOptions: { format: "svg", filename: element.dataset.name },
  });
}

const drawAll = (root) => root.querySelectorAll(".figure").forEach(draw);
drawAll(document);
document.addEventListener("htmx:load", (event) => drawAll(event.target));
