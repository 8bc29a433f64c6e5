"use strict";

// A poll that answers while the player is leaving the page must not reload it from under their tap.
let isLeaving = false;
window.addEventListener("beforeunload", () => (isLeaving = true));
window.addEventListener("pageshow", () => (isLeaving = false));
document.addEventListener("htmx:beforeOnLoad", (event) => isLeaving && event.preventDefault());

const live = document.getElementById("live");
const metronome = new Worker(live.dataset.metronome);
metronome.onmessage = () => live.dispatchEvent(new Event("tick"));
metronome.postMessage(Number(live.dataset.every));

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
