"use strict";

// Every background request passes through here. One that fails changes nothing on the page, says why in a notice,
// and is sent again if waiting can help. So a background request must only read, or be harmless to repeat.
//
//   data-live               on what live.js keeps up to date: dimmed while the site is away, and emptied if its subject is gone
//   data-steps="#part"      on a form: its buttons are sent in the background, in order, and each replaces that part
//   data-refreshes="#part"  in such a form: typing in it replaces that part, as if `data-pressing` named the button
//   data-saves              on such a form's button: typing takes back a press that has not been sent yet
(() => {
  const words = document.currentScript.dataset;
  const NO_ANSWER = 0;
  const PASSING = [NO_ANSWER, 429, 502, 503, 504];
  const GONE = [401, 403, 404, 410];
  const LONGEST_PAUSE = 15;
  const TYPING_PAUSE = 150;

  htmx.config.timeout = 20_000;

  // The notice

  const notice = Object.assign(document.createElement("div"), { className: "request-notice", role: "alert" });
  document.body.append(notice);

  function paragraph(text) {
    return Object.assign(document.createElement("p"), { textContent: text });
  }

  function button(text, onclick) {
    return Object.assign(document.createElement("button"), { type: "button", textContent: text, onclick });
  }

  function parsed(xhr) {
    return new DOMParser().parseFromString(xhr.responseText, "text/html");
  }

  // The site's error pages know the cause. A proxy's, or no answer at all, leave only the status to go by.
  function explain(xhr) {
    const advice = parsed(xhr).querySelector("[data-advice]");
    if (advice) return [...advice.children];
    if (xhr.status === NO_ANSWER) return [paragraph(navigator.onLine ? words.unreachable : words.offline)];
    return [paragraph(PASSING.includes(xhr.status) ? words.unreachable : words.failed)];
  }

  // Failures, and trying again

  const failures = new Map();
  let timer;
  let attempts = 0;
  let pausedUntil = new WeakMap();

  function showFailures() {
    for (const source of failures.keys()) if (!source.isConnected) failures.delete(source);
    const parts = [...failures.values()].at(-1)?.parts ?? [];
    // A screen reader would read the same notice out again at every attempt.
    if (parts.map((part) => part.textContent).join("") !== notice.textContent) {
      notice.replaceChildren(...parts);
      notice.hidden = false;
    }
    if (!failures.size) attempts = 0;
  }

  // The pause is partly random, so that pages which failed together do not come back together.
  function pauseAfter(xhr) {
    const asked = Number(xhr.getResponseHeader("Retry-After"));
    return 1000 * (asked ? asked * (1 + Math.random() / 4) : Math.min(2 ** attempts++, LONGEST_PAUSE) * (1 - Math.random() / 2));
  }

  function retry() {
    clearTimeout(timer);
    pausedUntil = new WeakMap();
    for (const failure of [...failures.values()]) failure.again?.();
  }

  function fail(source, xhr, again) {
    const parts = explain(xhr);
    const isPassing = PASSING.includes(xhr.status);
    if (isPassing) {
      parts.push(paragraph(source.closest("form") ? words.keptAndRetrying : words.retrying));
    }
    if (isPassing && again) {
      parts.push(button(words.retry, retry));
      clearTimeout(timer);
      timer = setTimeout(retry, pauseAfter(xhr));
    }
    // Otherwise it would cover the site's links for good.
    if (!isPassing) parts.push(button(words.close, () => (notice.hidden = true)));
    failures.set(source, { parts, again: isPassing ? again : null });
    showFailures();
  }

  function recover(source) {
    failures.delete(source);
    showFailures();
  }

  window.addEventListener("online", retry);
  document.addEventListener("visibilitychange", () => document.hidden || retry());

  // Every htmx request

  // Signing in, perhaps in another tab, changes the token that every open form holds.
  function renewToken(form) {
    const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
    const field = form?.querySelector("[name=csrfmiddlewaretoken]");
    if (token && field) field.value = token;
  }

  document.addEventListener("htmx:confirm", (event) => {
    if (Date.now() < pausedUntil.get(event.target)) event.preventDefault();
    renewToken(event.target.closest("form"));
  });

  // Some other page, such as a guest network's, must not replace a part of this one with nothing.
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const wanted = detail.select ?? detail.requestConfig.elt.closest("[hx-select]")?.getAttribute("hx-select");
    if (detail.shouldSwap && wanted && !parsed(detail.xhr).querySelector(wanted.split(" ")[0])) {
      Object.assign(detail, { shouldSwap: false, isError: true });
    }
  });

  function onFailure({ type, detail: { xhr, requestConfig } }) {
    const { elt, verb, path } = requestConfig;
    if (elt.closest("[data-steps]")) return;
    if (elt.matches("[data-live]")) {
      elt.classList.add("is-stale");
      // A slow answer does not count, since a form may wait longer than a poll does.
      elt.classList.toggle("is-unanswered", type === "htmx:sendError" || xhr.status === 502);
      if (GONE.includes(xhr.status)) elt.replaceChildren();
    }
    const polls = elt.matches("[data-live], [hx-trigger^=every]");
    // Not for long, whatever the site asks: a ready check lasts half a minute.
    if (polls) pausedUntil.set(elt, Date.now() + Math.min(pauseAfter(xhr), 1000 * LONGEST_PAUSE * (1 - Math.random() / 2)));
    fail(elt, xhr, polls ? null : () => htmx.ajax(verb, path, { source: elt }).catch(() => {}));
  }

  for (const name of ["htmx:responseError", "htmx:sendError", "htmx:timeout"]) document.addEventListener(name, onFailure);

  document.addEventListener("htmx:afterRequest", ({ detail: { successful, requestConfig } }) => {
    if (!successful) return;
    requestConfig.elt.classList.remove("is-stale", "is-unanswered");
    for (const [form, { isHeld }] of failures) if (isHeld) failures.delete(form);
    recover(requestConfig.elt);
  });

  // Steps

  const queues = new WeakMap();

  // One request at a time, each made from the form as the one before left it, so that no tap overtakes another.
  class Steps {
    waiting = [];
    typedIn = new Set();

    static of(form) {
      if (!queues.has(form)) queues.set(form, new Steps(form));
      return queues.get(form);
    }

    constructor(form) {
      this.form = form;
    }

    press(submitter) {
      const values = submitter?.name ? { [submitter.name]: submitter.value } : {};
      const step = { part: this.form.dataset.steps, values, saves: submitter?.hasAttribute("data-saves") };
      // A double tap is one tap.
      if (JSON.stringify(step) !== JSON.stringify(this.waiting.at(-1) ?? this.current)) this.waiting.push(step);
      this.advance();
    }

    type(field) {
      this.typedIn.add(field);
      this.waiting = this.waiting.filter((step) => !step.saves);
      const { refreshes: part, pressing } = field.closest("[data-refreshes]")?.dataset ?? {};
      if (part && this.waiting.at(-1)?.part !== part) this.waiting.push({ part, values: pressing ? { [pressing]: "" } : {} });
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.advance(), TYPING_PAUSE);
    }

    async advance() {
      if (this.current) return;
      this.form.ariaBusy = "true";
      while ((this.current = this.waiting.shift())) {
        const answer = await this.send(this.current);
        if (answer?.xhr.getResponseHeader("HX-Redirect")) return;
        if (answer && !answer.successful) {
          this.waiting = PASSING.includes(answer.xhr.status) ? [this.current, ...this.waiting] : [];
          this.current = undefined;
          fail(this.form, answer.xhr, () => this.advance());
          break;
        }
        recover(this.form);
      }
      this.form.ariaBusy = null;
    }

    async send({ part, values }) {
      const source = this.form.querySelector(part);
      if (!source) return null;
      let answer;
      source.addEventListener("htmx:beforeRequest", ({ detail }) => (answer = detail), { once: true });
      this.typedIn.clear();
      await htmx.ajax("post", this.form.getAttribute("action"), { source, target: source, select: part, swap: "outerHTML", values }).catch(() => {});
      this.typedIn.forEach((field) => this.restore(field));
      return answer;
    }

    // The answer was made before this was typed.
    restore(old) {
      if (old.isConnected) return;
      for (const field of this.form.querySelectorAll(`[name="${CSS.escape(old.name)}"]`)) {
        if (!["radio", "checkbox"].includes(field.type)) field.value = old.value;
        else if (field.value === old.value) field.checked = old.checked;
      }
    }
  }

  document.addEventListener("input", ({ target }) => target.form?.dataset.steps && Steps.of(target.form).type(target));

  // With `novalidate`, a browser sends a half-typed date, time or number as if it had been left empty.
  function pointOutHalfTyped(form) {
    const field = [...form.elements].find((each) => each.validity?.badInput && !each.closest("[hidden]"));
    field?.closest("details")?.setAttribute("open", "");
    field?.reportValidity();
    return Boolean(field);
  }

  function holdBack(form, cause) {
    failures.set(form, { parts: [paragraph(cause), paragraph(words.notSent)], again: () => recover(form), isHeld: true });
    showFailures();
  }

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented) return;
    renewToken(form);
    notice.hidden = false;
    if (pointOutHalfTyped(form)) {
      event.preventDefault();
    } else if (form.dataset.steps) {
      event.preventDefault();
      Steps.of(form).press(event.submitter);
    } else if (!navigator.onLine && !failures.has(form)) {
      // The browser's own error page would take the form away. A second press goes ahead: the site may be on this machine.
      event.preventDefault();
      holdBack(form, words.offline);
    } else if (navigator.onLine && document.querySelector("[data-live].is-unanswered")) {
      // It would also end the polling, and a player would not see the next ready check.
      event.preventDefault();
      holdBack(form, words.unreachable);
    }
  });

  // Back may bring the page out of the browser's cache as it was left, in the middle of a step.
  window.addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    for (const form of document.querySelectorAll("[data-steps]")) {
      queues.delete(form);
      form.ariaBusy = null;
    }
  });

  // A picture that is refused, as a private player's is to someone with only a QR code, leaves the initials beneath it.
  document.addEventListener("error", ({ target }) => target.matches(".avatar img") && target.remove(), true);
  for (const each of document.querySelectorAll(".avatar img")) if (each.complete && each.currentSrc && !each.naturalWidth) each.remove();
})();
