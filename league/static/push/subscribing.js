"use strict";

// Says what this browser can do about notifications, and fills in the form that turns them on.
(() => {
  const section = document.getElementById("this-device");
  const form = section.querySelector("form");
  const { siteKey, endpoint } = section.dataset;

  function show(state) {
    for (const each of section.querySelectorAll("[data-state]")) each.hidden = !each.dataset.state.split(" ").includes(state);
  }

  async function currentState() {
    if (!siteKey || !isSecureContext) return "insecure";
    // Only iOS and iPadOS hide push until the site is on the home screen.
    if (!window.PushManager) return navigator.standalone === false && navigator.maxTouchPoints ? "uninstalled" : "unsupported";
    if (!navigator.serviceWorker) return "unsupported";
    if (Notification.permission === "denied") return "denied";
    const subscription = await (await navigator.serviceWorker.getRegistration())?.pushManager.getSubscription();
    if (subscription?.endpoint === endpoint) return "on";
    // It was turned off, so whatever is still on its way must not arrive.
    await subscription?.unsubscribe();
    return "off";
  }

  async function subscribe() {
    // Safari asks only in direct answer to a tap, so nothing may be awaited before this.
    if ((await Notification.requestPermission()) !== "granted") return show(await currentState());
    const { pushManager } = await navigator.serviceWorker.ready;
    const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: siteKey });
    const { keys } = subscription.toJSON();
    await device.put({ key: "push", who: document.querySelector("[data-who]").dataset.who });
    form.endpoint.value = subscription.endpoint;
    form.public_key.value = keys.p256dh;
    form.auth_secret.value = keys.auth;
    form.submit();
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    subscribe().catch(() => show("failed"));
  });
  currentState().then(show, () => show("unsupported"));
})();
