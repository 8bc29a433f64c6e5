"use strict";

// Keeps the page's `data-live` element up to date. It asks the site whether the topics inside it have changed (see
// league/infra/live.py), and sends it the event `refresh` when one has. requests.js sees to failures.
//
//   data-every="60"  seconds after which it is refreshed anyway, for what changes with time alone. It may be inside
//   data-rest="5"    seconds for which news waits after each refresh
//   data-urgent      it listens even in a hidden tab
(() => {
  const LONGEST_UNREFRESHED = 300;
  // Longer than the site holds a question.
  const PATIENCE = 35;
  const LONGEST_PAUSE = 8;

  const now = () => Date.now() / 1000;
  const live = () => document.querySelector("[data-live]");

  // Pages that hear the same news take turns. More news does not give a page another draw.
  let dueAt, restsUntil, turn;
  let asking;
  let askAt = 0;
  let failures = 0;

  function plan() {
    const every = (live().querySelector("[data-every]") ?? live()).dataset.every ?? LONGEST_UNREFRESHED;
    restsUntil = now() + Math.min(every, live().dataset.rest ?? 0);
    turn = Math.random();
    dueAt = now() + Math.min(every, LONGEST_UNREFRESHED) * (1 + turn / 10);
    asking?.abort();
  }

  // A browser has six connections to a site, so only the tab that was opened last has its questions held.
  const tabs = new BroadcastChannel("live");
  let othersWaitUntil = 0;
  tabs.onmessage = () => {
    othersWaitUntil = now() + PATIENCE;
    if (asking?.waits) asking.abort();
  };

  async function ask() {
    const topics = [...live().querySelectorAll("[data-topic]")];
    if (!topics.length) return;
    const query = new URLSearchParams(topics.flatMap((each) => [["topic", each.dataset.topic], ["version", each.value]]));
    asking = Object.assign(new AbortController(), { waits: now() > othersWaitUntil && !failures });
    if (asking.waits) {
      query.set("wait", "");
      tabs.postMessage("waiting");
    }
    askAt = now() + 0.9;
    const timer = setTimeout(() => asking?.abort(new Error("No answer")), PATIENCE * 1000);
    try {
      const answer = await fetch(`/live/?${query}`, { signal: asking.signal });
      if (!answer.ok) throw new Error(answer.statusText);
      for (const [position, [version, spread]] of Object.entries(await answer.json())) hear(topics[position], version, spread);
      failures = 0;
      live().classList.remove("is-unanswered");
    } catch (error) {
      if (error.name === "AbortError") return;
      askAt = now() + Math.min(2 ** failures++, LONGEST_PAUSE) * (0.5 + Math.random());
      // The page's own request finds out what is wrong, and says so.
      dueAt = Math.min(dueAt, now() + turn);
    } finally {
      clearTimeout(timer);
      asking = null;
    }
    tick();
  }

  function hear(topic, version, spread) {
    topic.value = version;
    dueAt = Math.min(dueAt, now() + turn * spread);
    // An expired topic would be answered at once, again and again.
    if (version === "expired") topic.remove();
    else topic.dispatchEvent(new Event("news", { bubbles: true }));
  }

  function tick() {
    const part = live();
    if (!part || (document.hidden && !("urgent" in part.dataset))) return;
    if (now() >= Math.max(dueAt, restsUntil) && !part.matches(".htmx-request")) {
      restsUntil = now() + 1;
      htmx.trigger(part, "refresh");
    }
    if (!asking && now() >= askAt) ask();
  }

  document.addEventListener("htmx:afterSwap", ({ target }) => target.matches("[data-live]") && plan());
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) othersWaitUntil = askAt = 0;
  });

  plan();
  const metronome = new Worker(new URL("metronome.js", document.currentScript.src));
  metronome.onmessage = tick;
  metronome.postMessage(250);
})();
