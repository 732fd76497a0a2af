// Draws each .figure from the JSON inside it. plotly.js is fetched only once a page has one.

const SAVED_WIDTH = 720;
const NUMBERED_COLUMN = 30;
const ROW_NAMES = 200;
const dark = matchMedia("(prefers-color-scheme: dark)");
let plotly;

function loadPlotly(src) {
  plotly ??= new Promise((onload) => document.head.append(Object.assign(document.createElement("script"), { src, onload })));
  return plotly;
}

// Labels inside the plot take whichever colour contrasts with its background, so that is set as well.
function theme(element, layout) {
  const { color, backgroundColor } = getComputedStyle(element.closest(".card"));
  return { font: { ...layout.font, color }, plot_bgcolor: backgroundColor };
}

function recolour(element, layout) {
  const colours = theme(element, layout);
  return Plotly.update(element, { "textfont.color": colours.font.color }, colours);
}

// From the figure as it came, with dark text on white, whatever the page's theme and width.
// It has no caption there, so a line below it names its part of the test set.
function save(json, { name: filename, part }) {
  const { data, layout } = JSON.parse(json);
  const title = { text: `From ${part}.`, font: { size: 10 }, x: 0, y: 0, yanchor: "bottom", pad: { l: 4, b: 4 } };
  const figure = { data, layout: { ...layout, title, paper_bgcolor: "#fff", plot_bgcolor: "#fff" } };
  return Plotly.downloadImage(figure, { format: "svg", filename, width: SAVED_WIDTH, height: layout.height });
}

// Each bar or cell carries the query of the page that shows what is behind it.
function link(element) {
  const query = ({ points }) => points[0].customdata;
  element.on("plotly_click", (event) => query(event) && location.assign(`${element.dataset.link}&${query(event)}`));
  element.on("plotly_hover", (event) => element.classList.toggle("linked", Boolean(query(event))));
  element.on("plotly_unhover", () => element.classList.remove("linked"));
}

// A heat map keeps room for its numbers. On a narrow screen, it scrolls sideways.
function widen(element, [trace]) {
  const width = trace?.type === "heatmap" && trace.texttemplate ? ROW_NAMES + NUMBERED_COLUMN * trace.x.length : 0;
  if (width <= element.clientWidth) return {};
  element.style.overflow = "auto hidden";
  element.tabIndex = 0;
  return { width };
}

async function draw(element) {
  const source = element.querySelector("script");
  if (!source) return;
  const json = source.textContent;
  const { data, layout } = JSON.parse(json);
  source.remove();
  element.style.minHeight = `${layout.height ?? 450}px`;
  await loadPlotly(element.dataset.plotly);
  const colours = theme(element, layout);
  const traces = data.map((trace) => ({ ...trace, textfont: { ...trace.textfont, color: colours.font.color } }));
  await Plotly.newPlot(element, traces, { ...layout, ...colours, ...widen(element, data) }, { responsive: true, displayModeBar: false });
  if (element.dataset.link) link(element);
  dark.addEventListener("change", () => recolour(element, layout));
  const button = element.parentElement.querySelector("[data-save]");
  button.addEventListener("click", () => save(json, element.dataset));
  button.hidden = false;
}

const drawAll = (root) => root.querySelectorAll(".figure").forEach(draw);
drawAll(document);
document.addEventListener("htmx:load", (event) => drawAll(event.target));
