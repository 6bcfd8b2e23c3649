// The topic explorer: choosing a topic, the relevance slider, and search.

const data = JSON.parse(one("#explorer-data").textContent);
const panels = all(".topic");
const picks = all(".picker a");
const bubbles = all(".map [data-topic]");
const search = one("#search");
let chosen = 0; // counted from 0, unlike the numbers that readers see
let stop = data.topics[0].orders.length - 1; // of the relevance slider

// fold makes search blind to letter case and accents.
const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const query = () => fold(search.value.trim());

function drawTerms() {
  const panel = panels[chosen];
  const { terms, orders } = data.topics[chosen];
  const shown = orders[stop].map((index) => terms[index]);
  const longest = Math.max(...shown.map((term) => term.overall));
  one(".terms", panel).replaceChildren(
    ...shown.map(({ term, weight, overall, own }) => {
      const bar = make("span", { className: "bar", style: `width:${(100 * overall) / longest}%` }, make("i", { style: `width:${100 * own}%` }));
      const row = make("li", {}, make("bdi", {}, term), bar, make("span", {}, weight));
      row.dataset.tip = `${term}: ${weight} of this ${data.noun}, which holds ${Math.round(100 * own)}% of its weight`;
      row.classList.toggle("found", query() !== "" && fold(term).includes(query()));
      return row;
    }),
  );
  one(".relevance input", panel).value = stop;
  one(".relevance output", panel).value = `λ = ${(stop / (orders.length - 1)).toFixed(1)}`;
}

function choose(index) {
  chosen = (index + panels.length) % panels.length;
  panels.forEach((panel, i) => panel.classList.toggle("inactive", i !== chosen));
  picks.forEach((pick, i) => (pick.tabIndex = i === chosen ? 0 : -1));
  markCurrent(picks, picks[chosen]);
  for (const bubble of bubbles) bubble.classList.toggle("current", Number(bubble.dataset.topic) === chosen + 1);
  drawTerms();
}

function remember(target) {
  if (location.protocol !== "about:") history.replaceState(null, "", `#${target.id}`);
}

// visit goes to a section or a topic. Links are followed here because a report framed in a notebook has no address of its own.
function visit(target, from) {
  if (panels.includes(target)) choose(panels.indexOf(target));
  const { top } = target.getBoundingClientRect();
  const inView = from?.closest(".explorer") && top > 48 && top < innerHeight - 120;
  if (!inView) target.scrollIntoView();
  if (!from?.closest(".find")) target.focus({ preventScroll: true });
  remember(target);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const mark = event.target.closest(".chart [data-topic]");
  const target = link ? one(link.hash) : mark && panels[mark.dataset.topic - 1];
  if (!target || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  visit(target, event.target);
});

one(".picker").addEventListener("keydown", (event) => {
  const index = { ArrowLeft: chosen - 1, ArrowUp: chosen - 1, ArrowRight: chosen + 1, ArrowDown: chosen + 1, Home: 0, End: -1 }[event.key];
  if (index === undefined) return;
  event.preventDefault();
  choose(index);
  picks[chosen].focus();
  remember(panels[chosen]);
});

for (const button of all("[data-step]")) {
  button.addEventListener("click", () => {
    choose(chosen + Number(button.dataset.step));
    one(`[data-step="${button.dataset.step}"]`, panels[chosen]).focus();
    remember(panels[chosen]);
  });
}

for (const slider of all(".relevance input")) {
  slider.addEventListener("input", () => {
    stop = Number(slider.value);
    drawTerms();
  });
}

// The index lists terms, heaviest first, each as [term, topic, percent, topic, percent ...].
let folded;
function findTerms(text) {
  const mostMatches = 5;
  folded ??= data.index.map(([term]) => fold(term));
  const exact = [], starting = [], containing = [];
  folded.forEach((term, i) => {
    const at = term.indexOf(text);
    if (at >= 0) (term === text ? exact : at === 0 ? starting : containing).push(data.index[i]);
  });
  return [...exact, ...starting, ...containing].slice(0, mostMatches).map(([term, ...rest]) => ({
    term,
    homes: rest.flatMap((topic, i) => (i % 2 ? [] : [{ topic, percent: rest[i + 1] }])),
  }));
}

function homeLink({ topic, percent }) {
  const link = make("a", { className: `mention t${topic}`, href: `#topic-${topic}` }, make("span", { className: "badge" }, topic), make("span", {}, `${percent}%`));
  link.dataset.tip = one("h3", panels[topic - 1]).textContent;
  return link;
}

search.addEventListener("input", () => {
  const matches = query() ? findTerms(query()) : [];
  const rows = matches.map(({ term, homes }) => make("p", {}, make("b", {}, term), ...homes.map(homeLink)));
  if (query()) rows.push(make("p", { className: "hint" }, matches.length ? search.dataset.found : search.dataset.missing));
  one("#matches").replaceChildren(...rows);
  const homes = matches[0]?.homes.map(({ topic }) => topic);
  for (const bubble of bubbles) bubble.classList.toggle("dim", Boolean(homes) && !homes.includes(Number(bubble.dataset.topic)));
  drawTerms();
});
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter") one("#matches a")?.click();
});

function followAddress() {
  const target = panels.find((panel) => `#${panel.id}` === location.hash);
  if (target) visit(target);
}
addEventListener("hashchange", followAddress);
choose(0);
followAddress();
