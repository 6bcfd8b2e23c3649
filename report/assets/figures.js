// Figures: values under the pointer or the arrow keys, switching between views, and downloads.

const tip = document.body.appendChild(make("div", { id: "tip", role: "status", hidden: true }));
const cursor = make("div", { className: "cursor" });

function showTip(x, y, ...content) {
  tip.replaceChildren(...content);
  tip.hidden = false;
  const { width, height } = tip.getBoundingClientRect();
  const left = x + 14 + width < root.clientWidth - 8 ? x + 14 : Math.max(8, x - 14 - width);
  const top = y + 14 + height < innerHeight - 8 ? y + 14 : Math.max(8, y - 14 - height);
  tip.style.translate = `${left}px ${top}px`;
}

function hideTip() {
  tip.hidden = true;
  cursor.remove();
}

function tipLine(name, value, color) {
  const line = make("p", {}, make("span", {}, name), make("data", {}, value));
  if (color) line.prepend(make("i", { style: `background:${color}` }));
  return line;
}

// A probe is a table of values laid over a rectangle: either a grid of cells, or series that share columns.
const probes = new WeakMap();
function probeOf(area) {
  const chart = area.closest(".chart");
  if (!probes.has(chart)) {
    const list = JSON.parse(one("script", chart).textContent);
    for (const probe of list) probe.cells = probe.cells.map((row) => row.split("|"));
    probes.set(chart, list);
  }
  return probes.get(chart)[area.dataset.probe];
}

function showProbe(area, column, row, pointer) {
  const probe = probeOf(area);
  const box = area.getBoundingClientRect();
  let spot, lines;
  if (probe.colors) {
    const mostLines = 10;
    spot = new DOMRect(box.x + probe.at[column] * box.width, box.y, 0, box.height);
    let series = probe.rows.map((name, i) => [name, probe.cells[i][column], probe.colors[i]]);
    if (series.length > mostLines + 2) {
      const size = ([, value]) => (value.endsWith("%") ? parseFloat(value) || 0 : Infinity);
      series = series.sort((a, b) => size(b) - size(a) || 0).slice(0, mostLines);
    }
    lines = series.map((line) => tipLine(...line));
  } else {
    const width = box.width / probe.columns.length;
    const height = box.height / probe.rows.length;
    spot = new DOMRect(box.x + column * width, box.y + row * height, width, height);
    lines = [tipLine(probe.rows[row], probe.cells[row][column])];
  }
  const chart = area.closest(".chart");
  const origin = chart.getBoundingClientRect();
  cursor.style = `left:${spot.x - origin.x}px;top:${spot.y - origin.y}px;width:${spot.width}px;height:${spot.height}px`;
  chart.append(cursor);
  showTip(pointer?.clientX ?? spot.right, pointer?.clientY ?? spot.top, make("b", {}, probe.columns[column]), ...lines);
}

const clamp = (index, count) => Math.max(0, Math.min(count - 1, Math.floor(index)));

function point(event) {
  const area = event.target.closest("[data-probe]");
  if (area) {
    const probe = probeOf(area);
    const box = area.getBoundingClientRect();
    const x = (event.clientX - box.x) / box.width;
    const distances = probe.at?.map((at) => Math.abs(at - x));
    const column = distances ? distances.indexOf(Math.min(...distances)) : clamp(x * probe.columns.length, probe.columns.length);
    showProbe(area, column, clamp(((event.clientY - box.y) / box.height) * probe.rows.length, probe.rows.length), event);
    return;
  }
  hideTip();
  const text = event.target.closest("[data-tip]")?.dataset.tip;
  if (text) showTip(event.clientX, event.clientY, text);
}
document.addEventListener("pointermove", point);
document.addEventListener("pointerdown", point);
root.addEventListener("mouseleave", hideTip);
addEventListener("scroll", hideTip, { passive: true });

// The browser's own tooltips serve readers without JavaScript. Ours come at once, and on touch.
for (const title of all(".chart g > title")) {
  title.parentElement.dataset.tip = title.textContent;
  title.remove();
}

function enableKeys(chart) {
  let panel = 0, column = -1, row = 0;
  Object.assign(chart, { tabIndex: 0, role: "group", ariaLabel: "Chart. The arrow keys read out its values." });
  chart.addEventListener("blur", hideTip);
  chart.addEventListener("keydown", (event) => {
    if (event.key === "Escape") hideTip();
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], Home: [-Infinity, 0], End: [Infinity, 0] }[event.key];
    if (!step) return;
    event.preventDefault();
    const areas = all("[data-probe]", chart).filter((area) => area.getBoundingClientRect().width > 0);
    if (areas.length > 1) panel = clamp(panel + step[1], areas.length);
    const probe = probeOf(areas[panel]);
    column = clamp(column + step[0], probe.columns.length);
    row = clamp(row + step[1], probe.rows.length);
    showProbe(areas[panel], column, row);
  });
}

function download(name, blob) {
  const link = make("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// standalone returns a figure's widest layout as a file, with its title and without the page's additions.
function standalone(chart) {
  const svg = one("svg", chart).cloneNode(true);
  const [, , width, height] = svg.dataset.page.split(" ").map(Number);
  svg.setAttribute("viewBox", svg.dataset.page);
  svg.setAttribute("width", `${width}pt`);
  svg.setAttribute("height", `${height}pt`);
  for (const area of all("[data-probe]", svg)) area.remove();
  return { width, height, blob: new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }) };
}

async function rasterize({ width, height, blob }) {
  const dotsPerPoint = 3;
  const image = make("img", { src: URL.createObjectURL(blob) });
  await image.decode();
  const canvas = make("canvas", { width: width * dotsPerPoint, height: height * dotsPerPoint });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

for (const figure of all(".figure")) {
  const chart = one(".chart", figure);
  if (one("[data-probe]", chart)) enableKeys(chart);
  for (const button of all("[data-save]", figure)) {
    button.addEventListener("click", async () => {
      const file = standalone(chart);
      download(`${figure.dataset.name}.${button.dataset.save}`, button.dataset.save === "png" ? await rasterize(file) : file.blob);
    });
  }
  if (figure.matches(".map")) continue;
  const dimAllBut = (topic) => {
    for (const mark of all("[data-topic]", chart)) mark.classList.toggle("dim", Boolean(topic) && mark.dataset.topic !== topic);
  };
  chart.addEventListener("mouseover", (event) => dimAllBut(event.target.closest("[data-topic]")?.dataset.topic));
  chart.addEventListener("mouseleave", () => dimAllBut());
}

for (const views of all(".views")) {
  const figures = all(".figure", views);
  const buttons = figures.map((figure) => make("button", { type: "button", onclick: () => show(figure) }, figure.dataset.view));
  const show = (chosen) => {
    figures.forEach((figure, i) => {
      figure.classList.toggle("inactive", figure !== chosen);
      buttons[i].ariaPressed = figure === chosen;
    });
  };
  views.prepend(make("div", { className: "switch", role: "group", ariaLabel: "View" }, ...buttons));
  show(figures[0]);
}
