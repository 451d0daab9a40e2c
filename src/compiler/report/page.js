// A click on a source line, an instruction or a problem shows the others that belong to it.
const paneOf = (element) => element.closest(".source, .assembly");
function choose(key) {
  for (const old of document.querySelectorAll(".chosen")) old.classList.remove("chosen");
  const found = [...document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`)];
  for (const element of found) element.classList.add("chosen");
  // The instructions of the hottest loop come first.
  return [...found.filter((element) => element.classList.contains("hot")), ...found];
}
function reveal(elements, except) {
  const shown = new Set([except]);
  for (const element of elements) {
    const pane = paneOf(element);
    if (shown.has(pane)) continue;
    shown.add(pane);
    element.closest("details")?.setAttribute("open", "");
    pane.scrollTop = element.offsetTop - pane.clientHeight / 5;
  }
}
document.addEventListener("click", (event) => {
  const line = event.target.closest("[data-key]");
  if (line) reveal(choose(line.dataset.key), paneOf(line));
});
// Each kernel opens at its hottest loop.
for (const start of document.querySelectorAll(".start")) {
  const key = paneOf(start).querySelector(".hot[data-key]")?.dataset.key;
  reveal([start, ...(key ? [document.getElementById(key)] : [])]);
}
function follow() { reveal(choose(location.hash.slice(1))); }
addEventListener("hashchange", follow);
follow();
