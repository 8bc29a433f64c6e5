"use strict";

// A poll that answers while the player is leaving the page must not reload it from under their tap.
let isLeaving = false;
window.addEventListener("beforeunload", () => (isLeaving = true));
window.addEventListener("pageshow", () => (isLeaving = false));
document.addEventListener("htmx:beforeOnLoad", (event) => isLeaving && event.preventDefault());

const live = document.getElementById("live");

// The news of a match is enough to accept it. When hundreds are matched at once, the whole page may take a while.
const { title } = document;
const found = document.getElementById("found");
live.addEventListener("news", ({ target: { dataset, value: lobby } }) => {
  if (dataset.feed !== "match_found" || !found) return;
  const { action, heading, button } = found.dataset;
  found.hidden = !lobby;
  found.action = action.replace("/0/", `/${lobby}/`);
  found.querySelector("h2").textContent = heading;
  found.querySelector("button").textContent = button;
  found.parentElement.classList.toggle("found", Boolean(lobby));
  document.title = lobby ? `${heading} · ${title}` : title;
});

// Clocks run here, so that the passing of time costs the site nothing.
let shownAt = Date.now();
live.addEventListener("htmx:afterSwap", () => (shownAt = Date.now()));
setInterval(() => {
  const passed = Math.floor((Date.now() - shownAt) / 1000);
  for (const clock of live.querySelectorAll("[data-up], [data-down]")) {
    const { up, down, done } = clock.dataset;
    const seconds = Math.max(0, up ? Number(up) + passed : down - passed);
    const text = (!seconds && done) || `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    if (clock.textContent !== text) clock.textContent = text;
  }
}, 250);

// A phone that goes to sleep would miss the ready check. It may refuse, and lets go whenever the page is hidden.
function keepAwake() {
  if ("awake" in live.dataset && !document.hidden) navigator.wakeLock?.request().catch(() => {});
}
document.addEventListener("visibilitychange", keepAwake);
keepAwake();

// Browsers have a clipboard only over HTTPS. Without one, the link is at least selected whole.
const link = document.getElementById("party-link");
const copy = document.getElementById("copy-link");
link?.addEventListener("focus", () => link.select());
if (copy && navigator.clipboard) {
  copy.hidden = false;
  copy.onclick = () => navigator.clipboard.writeText(link.value).then(() => (copy.textContent = copy.dataset.done));
}

// A poll that reloads the page must not take away what the player was filling in.
const KEPT = "queue-input";
const edited = new Set();
document.addEventListener("input", ({ target }) => target.form?.id && edited.add(target));
document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
  if (!isLeaving && (xhr.getResponseHeader("HX-Refresh") || xhr.getResponseHeader("HX-Redirect"))) {
    sessionStorage[KEPT] = JSON.stringify([...edited].map(({ form, name, value, checked }) => [form.id, name, value, checked]));
  }
});
for (const [form, name, value, checked] of JSON.parse(sessionStorage[KEPT] ?? "[]")) {
  const field = document.getElementById(form)?.elements[name];
  if (!field || (field.options && ![...field.options].some((option) => option.value === value))) continue;
  edited.add(Object.assign(field, { value, checked }));
  for (let fold = field; (fold = fold.parentElement.closest("details")); ) fold.open = true;
}
sessionStorage.removeItem(KEPT);
