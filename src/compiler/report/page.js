// A click on a source line, an instruction or a problem shows the others that belong to it.
function choose(key) {
  for (const old of document.querySelectorAll(".chosen")) old.classList.remove("chosen");
  const found = document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`);
  for (const element of found) element.classList.add("chosen");
  return [...found];
}
function reveal(elements, except) {
  const shown = new Set([except]);
  for (const element of elements) {
    const pane = element.parentElement;
    if (!shown.has(pane)) pane.scrollTop = element.offsetTop - pane.clientHeight / 3;
    shown.add(pane);
  }
}
document.addEventListener("click", (event) => {
  const line = event.target.closest("[data-key]");
  if (line) reveal(choose(line.dataset.key), line.parentElement);
});
function follow() { reveal(choose(location.hash.slice(1))); }
addEventListener("hashchange", follow);
follow();
