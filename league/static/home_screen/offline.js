"use strict";

// The offline page. It offers the blank forms that this device was given, and leaves as soon as the site is back.
(async () => {
  const RETRY = 15_000;
  const [choices, blank, again] = ["choices", "blank", "again"].map((id) => document.getElementById(id));
  const all = (selector, root) => [...root.querySelectorAll(selector)];

  // The service worker puts the address that could not be opened after the "#".
  const wanted = location.hash.startsWith("#/") && new URL(location.origin + location.hash.slice(1));
  if (wanted && !wanted.pathname.startsWith("//")) again.href = wanted;

  const forms = waiting.formsAmong(await device.all().catch(() => []));
  const templates = forms?.until > Date.now() ? all("template", new DOMParser().parseFromString(forms.html, "text/html")) : [];

  // scores.js shows these names beside the boxes.
  function nameSides(form) {
    const fixture = form.querySelector("#fixtures")?.selectedOptions[0];
    for (const side of all("[data-side]", form)) {
      const chosen = all("select", side).map((select) => select.selectedOptions[0].text);
      side.dataset.names = fixture?.dataset[`side${side.dataset.side}`] ?? chosen.filter(Boolean).join(" + ");
    }
  }

  async function keep(event) {
    // requests.js would hold it back for want of a signal.
    event.preventDefault();
    const form = event.target;
    const fixture = new URLSearchParams(form.querySelector("#fixtures")?.value);
    try {
      await waiting.keep({ ...waiting.resultOf(form, [...fixture, ["key", form.dataset.key], ["send", ""]]), who: forms.who });
    } catch {
      return alert(blank.dataset.notKept);
    }
    blank.replaceChildren();
    document.getElementById("main").focus();
    waiting.catchUp();
  }

  function show(template) {
    const form = document.importNode(template.content.querySelector("form"), true);
    const names = all("datalist option", form);
    for (const select of all(".side select", form)) select.append(...names.map((name) => name.cloneNode(true)));
    const own = form.querySelector(".side [data-own]");
    if (own) own.selected = true;
    for (const radio of all("[name=winner]:is([value='1'], [value='2'])", form)) radio.parentElement.querySelector("bdi").dataset.nameOf = radio.value;
    form.dataset.key = crypto.randomUUID();
    form.addEventListener("input", () => nameSides(form));
    form.addEventListener("submit", keep);
    blank.replaceChildren(form);
    form.dispatchEvent(new Event("input", { bubbles: true }));
    form.querySelector("h2").focus();
  }

  for (const template of templates) {
    const properties = { className: "button primary", textContent: template.dataset.name, onclick: () => show(template) };
    choices.querySelector(".row").append(Object.assign(document.createElement("button"), properties));
  }
  choices.hidden = !templates.length;
  document.getElementById("no-choices").hidden = Boolean(forms);

  // Never from under somebody who is typing.
  async function leave() {
    await device.checkSession();
    if (!blank.firstChild && !document.hidden) location.replace(again.href);
  }

  window.addEventListener("online", () => leave().catch(() => {}));
  setInterval(() => leave().catch(() => {}), RETRY);
})();
