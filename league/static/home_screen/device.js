"use strict";

// What this browser keeps for the person who uses it, and the sending of their results. Pages and the service worker
// share it. Everything kept has a `key`, and a `who`: a user's id, or "" for a visitor who came by a QR code.
//
//   "forms"   their blank reporting forms
//   "push"    marks that notifications are on
//   the rest  results, each with a `state`: waiting, refused or sent
const device = (() => {
  const SESSION = "/offline/session/";
  const PATIENCE = 20_000;
  const changes = new BroadcastChannel("device");
  let database;

  function opened() {
    database ??= new Promise((resolve, reject) => {
      const request = indexedDB.open("device");
      request.onupgradeneeded = () => request.result.createObjectStore("kept", { keyPath: "key" });
      request.onsuccess = () => resolve(Object.assign(request.result, { onclose: () => (database = null) }));
      request.onerror = () => reject(request.error);
    });
    return database;
  }

  async function transact(mode, work) {
    // "strict" waits for the disk, so that a flat battery loses nothing.
    const transaction = (await opened()).transaction("kept", mode, { durability: "strict" });
    const request = work(transaction.objectStore("kept"));
    // At once where it can, since the page may be about to close.
    if (request) transaction.commit();
    await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: reject }));
    if (mode === "readwrite") changes.postMessage("");
    return request?.result;
  }

  const all = () => transact("readonly", (store) => store.getAll());
  const get = (key) => transact("readonly", (store) => store.get(key));
  const put = (thing) => transact("readwrite", (store) => store.put(thing));
  const remove = (key) => transact("readwrite", (store) => store.delete(key));

  // Another tab may have discarded it meanwhile, or kept a corrected one in its place.
  function update({ key, enteredAt }, news) {
    return transact("readwrite", (store) => {
      store.get(key).onsuccess = ({ target: { result } }) => result?.enteredAt === enteredAt && store.put({ ...result, ...news });
    });
  }

  async function erase(things) {
    for (const { key } of things) await remove(key);
    if (!things.some(({ key }) => key === "push")) return;
    const registration = self.registration ?? (await navigator.serviceWorker?.getRegistration());
    for (const shown of (await registration?.getNotifications()) ?? []) shown.close();
    await (await registration?.pushManager.getSubscription())?.unsubscribe();
  }

  async function ask(address, options) {
    const response = await fetch(address, { ...options, signal: AbortSignal.timeout(PATIENCE) });
    if (!response.ok) throw new Error(`${address}: ${response.status}`);
    return response.json();
  }

  // What has not been sent outlasts a session that has merely run out, since its owner may sign in again.
  const isLeftOver = ({ key, state, who }, user) => who !== user && (user !== "" || key === "forms" || state === "sent");

  async function checkSession() {
    const session = await ask(SESSION);
    await erase((await all()).filter((thing) => isLeftOver(thing, session.who)));
    return session;
  }

  const secondsSince = (moment) => Math.max(0, Math.round((Date.now() - moment) / 1000));
  const resultsAmong = (things) => things.filter(({ state }) => state).sort((a, b) => a.enteredAt - b.enteredAt);

  // Oldest first. The site stores each once, however many tabs send it. This throws if it should be tried again.
  async function send({ who, token }, except) {
    const failures = [];
    for (const { key } of resultsAmong(await all())) {
      const result = await get(key);
      if (result?.state !== "waiting" || result.who !== who || key === except) continue;
      const added = { csrfmiddlewaretoken: token, _entered_by: who, _waited: secondsSince(result.enteredAt) };
      const body = new URLSearchParams([...result.fields, ...Object.entries(added)]);
      if (result.heldUntil > Date.now()) failures.push("Its own page is sending it.");
      else await ask(result.address, { method: "POST", body }).then((answer) => update(result, answer), (error) => failures.push(error));
    }
    if (failures.length) throw failures[0];
  }

  const forget = async () => erase(await all());

  return { PATIENCE, all, put, remove, update, forget, ask, isLeftOver, checkSession, secondsSince, resultsAmong, send };
})();
