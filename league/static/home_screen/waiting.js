"use strict";

// Keeps a result from the moment that it is sent until the site has answered, and shows those that are waiting.
// It judges nothing: the site's own form does that when the result arrives.
//
//   data-keeps="Ladder"  on a reporting form, with the competition's name
const waiting = (() => {
  const site = document.currentScript.dataset;
  const anchor = document.getElementById("kept");
  const FORMS = "/offline/forms/";
  const FORMS_LAST = 30 * 60_000;
  const RETRY = 20_000;
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const quietly = (work) => () => work().catch(() => {});

  let { who } = site;
  let things = [];
  let pressed;
  let section = document.getElementById("waiting");
  const sent = new Map();

  // Keeping

  function scoreIn(form) {
    const groups = [all(".side .score-box", form), ...all(".score-row", form).map((row) => all(".score-box", row))];
    const scores = groups.map((boxes) => boxes.map(({ value }) => value).filter(Boolean).join("–"));
    const winner = form.querySelector("[name=winner]:checked:not([value=''])")?.parentElement.textContent.trim();
    return [...scores, winner && `(${winner})`].filter(Boolean).join(" ");
  }

  function resultOf(form, more) {
    const fields = [...new FormData(form), ...more].filter(([name]) => name !== "csrfmiddlewaretoken");
    return {
      key: new URLSearchParams(fields).get("key"),
      who,
      state: "waiting",
      enteredAt: Date.now(),
      address: form.getAttribute("action"),
      fields,
      competition: form.dataset.keeps,
      players: all("[data-side]", form).map((side) => side.dataset.names).filter(Boolean).join(" – "),
      score: scoreIn(form),
    };
  }

  async function keep(result) {
    await device.put(result);
    navigator.serviceWorker?.ready.then(({ sync }) => sync?.register("results")).catch(() => {});
  }

  // The ordinary form is still sent by requests.js. Its copy here is for when no answer comes, or the tab is closed.
  document.addEventListener("submit", ({ target: form, submitter }) => {
    const isHalfTyped = [...form.elements].some((field) => field.validity?.badInput);
    if (!form.matches("[data-keeps][data-steps]") || submitter?.name !== "send" || isHalfTyped || pressed) return;
    pressed = { ...resultOf(form, [["send", submitter.value]]), heldUntil: Date.now() + device.PATIENCE };
    keep(pressed).catch(() => {});
  });

  function release() {
    if (pressed) device.remove(pressed.key).catch(() => {});
    pressed = null;
  }

  // As in requests.js, typing takes back a press.
  document.addEventListener("input", ({ target }) => target.form?.matches("[data-keeps]") && release());

  document.addEventListener("htmx:configRequest", ({ detail: { elt, parameters, headers } }) => {
    if (pressed?.heldUntil !== 0 || !elt.closest("[data-keeps]")) return;
    parameters._waited = device.secondsSince(pressed.enteredAt);
    headers["Entered-By"] = pressed.who;
  });

  async function afterRequest({ detail: { xhr, requestConfig } }) {
    if (!pressed || requestConfig.parameters.key !== pressed.key) return;
    if ([0, 429, 502, 503, 504].includes(xhr.status)) {
      await keep(Object.assign(pressed, { heldUntil: 0 }));
      // There the next result can be entered without typing over this one.
      if (!xhr.status && navigator.serviceWorker?.controller) location.assign(who ? site.offline : `${site.offline}#${location.pathname}`);
    } else if (xhr.status >= 400 || requestConfig.parameters.send !== undefined) {
      release();
    }
  }

  // The first comes before a redirect can close the page.
  for (const name of ["htmx:beforeOnLoad", "htmx:sendError", "htmx:timeout"]) {
    document.addEventListener(name, (event) => afterRequest(event).catch(() => {}));
  }

  // Each tap on a name needs the site, so a form that has just lost its signal cannot be finished.
  document.addEventListener("htmx:sendError", ({ target }) => {
    if (!target.closest("[data-keeps]") || !formsAmong(things)) return;
    addSection().then(() => (document.getElementById("offline-form").hidden = false), () => {});
  });

  // Showing

  // Few pages ever need its words, so they come from the offline page.
  async function addSection() {
    if (section) return;
    const page = new DOMParser().parseFromString(await (await fetch(site.offline)).text(), "text/html");
    if (!section) anchor.after(...all("#waiting, #offline-form", page));
    section = document.getElementById("waiting");
  }

  const actions = {
    discard(result) {
      if (!confirm(section.dataset.discard)) return;
      if (result.key === pressed?.key) document.querySelector("[data-keeps] [name=key]").dispatchEvent(new Event("input", { bubbles: true }));
      device.remove(result.key);
    },

    // Without its send button, the form comes back filled in. The result stays here until that form is sent.
    async reopen({ address, fields, when }) {
      const { token } = await device.checkSession().catch(() => ({}));
      if (!token) return alert(section.dataset.unreachable);
      const values = [...fields.filter(([name]) => name !== "send"), ...Object.entries({ ...when, csrfmiddlewaretoken: token })];
      const form = document.body.appendChild(Object.assign(document.createElement("form"), { method: "post", action: address }));
      form.append(...values.map(([name, value]) => Object.assign(document.createElement("input"), { type: "hidden", name, value })));
      form.submit();
    },
  };

  function row(result) {
    const element = section.querySelector("template").content.cloneNode(true);
    const state = result.who === who ? result.state : "locked";
    const time = new Date(result.enteredAt).toLocaleString(site.language, { weekday: "short", hour: "numeric", minute: "numeric" });
    const texts = { ...result, facts: `${result.competition} · ${time}` };
    for (const each of all("[data-in]", element)) if (!each.dataset.in.split(" ").includes(state)) each.remove();
    for (const each of all("[data-text]", element)) each.textContent = texts[each.dataset.text];
    for (const each of all("[data-does]", element)) each.onclick = () => actions[each.dataset.does](result);
    return element;
  }

  let drawn = "[]";

  async function draw() {
    things = await device.all();
    if (!anchor || document.hidden) return;
    if (things.some(({ state, heldUntil }) => state && !(heldUntil > Date.now()))) await addSection().catch(() => {});
    if (!section) return;
    // News of a sent result is shown on one page, and then it is gone. The offline page is about to close.
    for (const result of things.filter((each) => each.state === "sent" && each.who === who)) {
      sent.set(result.key, result);
      if (location.pathname !== site.offline) device.remove(result.key);
    }
    const unsent = things.filter(({ state, heldUntil }) => state !== "sent" && !(heldUntil > Date.now()));
    const results = device.resultsAmong([...unsent, ...[...sent.values()].filter((each) => each.who === who)]);
    // A screen reader would read them out again.
    const now = JSON.stringify(results.map((each) => [each.key, each.state, each.who === who]));
    if (now === drawn) return;
    drawn = now;
    section.querySelector("div").replaceChildren(...results.map(row));
    section.hidden = !results.length;
  }

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || form.getAttribute("action") !== site.signOut || !things.length) return;
    event.preventDefault();
    const isSafe = !section || things.every(({ state }) => !state || state === "sent");
    if (isSafe || confirm(section.dataset.warning)) device.forget().finally(() => form.submit());
  });

  // Keeping up to date

  const formsAmong = (kept) => kept.find(({ key }) => key === "forms");

  async function fetchForms() {
    await navigator.serviceWorker.ready;
    const forms = formsAmong(await device.all());
    if (forms?.language === site.language && Math.abs(Date.now() - forms.at) < FORMS_LAST) return;
    const { seconds, ...fresh } = await device.ask(FORMS, { redirect: "error" });
    await device.put({ ...fresh, key: "forms", language: site.language, at: Date.now(), until: Date.now() + 1000 * seconds });
  }

  // A device that holds nothing to send, and nothing of anybody else's, asks the site nothing.
  async function catchUp() {
    things = await device.all();
    const forms = formsAmong(things);
    if (forms?.until < Date.now()) await device.remove(forms.key);
    who ??= forms?.who ?? "";
    await draw();
    const isOwed = (each) => each.who === who && each.state === "waiting" && each.key !== pressed?.key;
    if (!things.some((each) => isOwed(each) || device.isLeftOver(each, who))) return;
    const session = await device.checkSession();
    who = session.who;
    await draw();
    await device.send(session, pressed?.key);
  }

  async function start() {
    const isWanted = who || document.querySelector("[data-keeps]") || matchMedia("(display-mode: standalone)").matches;
    if (isWanted) navigator.serviceWorker?.register(site.worker, { updateViaCache: "all" }).catch(() => {});
    await catchUp().catch(() => {});
    if (site.who && navigator.serviceWorker) await fetchForms();
  }

  // Back can bring a page out of the browser's memory after its reader has signed out.
  async function reloadForNextPerson() {
    if (site.who && (await device.checkSession()).who !== site.who) location.reload();
  }

  // An embedded page belongs to some other site's visitor.
  if (window === top) {
    quietly(start)();
    new BroadcastChannel("device").onmessage = quietly(draw);
    window.addEventListener("online", quietly(catchUp));
    window.addEventListener("pageshow", ({ persisted }) => persisted && quietly(reloadForNextPerson)());
    document.addEventListener("visibilitychange", () => document.hidden || quietly(start)());
    setInterval(() => things.some(({ state }) => state === "waiting") && quietly(catchUp)(), RETRY);
  }

  return { resultOf, keep, formsAmong, catchUp: quietly(catchUp) };
})();
