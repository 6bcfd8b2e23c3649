// The page: theme, contents, sorting, copying, and helpers for the other scripts.
// Users' text only ever reaches the page through textContent.

const root = document.documentElement;
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function markCurrent(elements, current) {
  for (const element of elements) {
    if (element === current) element.setAttribute("aria-current", "true");
    else element.removeAttribute("aria-current");
  }
}

root.classList.add("js");

const themeButton = one("#theme");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches);
const nameTheme = () => (themeButton.textContent = isDark() ? "Light" : "Dark");
themeButton.addEventListener("click", () => {
  root.dataset.theme = isDark() ? "light" : "dark";
  nameTheme();
});
prefersDark.addEventListener("change", nameTheme);
nameTheme();

const contents = all(".contents a");
function followScroll() {
  const reached = contents.filter((link) => one(link.hash).getBoundingClientRect().top < innerHeight / 3);
  const current = reached.at(-1) ?? contents[0];
  if (current.hasAttribute("aria-current")) return;
  markCurrent(contents, current);
  current.closest("ul").scrollLeft = current.offsetLeft - innerWidth / 3;
}
addEventListener("scroll", followScroll, { passive: true });
followScroll();

for (const heading of all(".overview th")) {
  const button = make("button", { type: "button" }, ...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const first = heading.cellIndex === 0 ? "ascending" : "descending";
    const other = first === "ascending" ? "descending" : "ascending";
    const order = heading.ariaSort === first ? other : first;
    for (const sibling of heading.parentElement.cells) sibling.ariaSort = sibling === heading ? order : null;
    const body = heading.closest("table").tBodies[0];
    const value = (row) => Number(row.cells[heading.cellIndex].dataset.sort) || 0;
    body.append(...[...body.rows].sort((a, b) => (value(a) - value(b)) * (order === "ascending" ? 1 : -1)));
  });
}

for (const button of all("[data-copy]")) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    const source = one(button.dataset.copy);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(source); // the clipboard is closed to framed and plain-HTTP pages
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = label), 1500);
  });
}
