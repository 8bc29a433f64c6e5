"use strict";

// Runs in the service worker, which the browser wakes for a push even while the screen is locked.

self.addEventListener("push", (event) => {
  const { title, body, path, tag } = event.data.json();
  event.waitUntil(registration.showNotification(title, { body, tag, data: path, icon: SITE.icon }));
});

// A window that shows another page is left alone, since it may hold a half-filled form.
async function open(path) {
  const address = new URL(location.origin + path).href;
  const showing = (await clients.matchAll({ type: "window" })).find((each) => each.url === address);
  return showing ? (await showing.focus()).navigate(address) : clients.openWindow(address);
}

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data));
});
