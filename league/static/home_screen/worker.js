"use strict";

// The service worker. It caches the offline page and that page's files, which are the same for everyone, and no other.

const CACHE = "offline";
// One bar of signal can hold a request for minutes. Other pages may be slow for good reason, so they are waited for.
const HURRIED = /^\/$|\/report\/$/;
const HURRY = 8000;

self.addEventListener("install", (event) => event.waitUntil(cacheOfflinePage().then(skipWaiting)));
self.addEventListener("activate", (event) => event.waitUntil(clients.claim()));

async function cacheOfflinePage() {
  const cache = await caches.open(CACHE);
  const requests = [SITE.offline, ...SITE.assets].map((address) => new Request(address, { cache: "no-cache" }));
  await cache.addAll(requests);
  for (const old of await cache.keys()) if (!requests.some(({ url }) => url === old.url)) await cache.delete(old);
}

async function cached(request) {
  return (await caches.match(request, { ignoreSearch: true, ignoreVary: true })) ?? fetch(request);
}

async function pageOrOffline(request, { pathname, search }) {
  const attempts = [fetch(request)];
  if (HURRIED.test(pathname)) attempts.push(new Promise((_, reject) => setTimeout(reject, HURRY)));
  return Promise.race(attempts).catch(() => Response.redirect(`${SITE.offline}#${pathname}${search}`));
}

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = new URL(request.url);
  const isForOfflinePage = request.destination && request.referrer === location.origin + SITE.offline;
  if (request.method !== "GET") {
    // The admin's pages have no script to do this.
    if (SITE.signOut.includes(address.pathname)) event.waitUntil(device.forget());
  } else if (address.pathname === SITE.offline) {
    event.respondWith(cached(request));
  } else if (request.destination === "document") {
    event.respondWith(pageOrOffline(request, address));
  } else if (isForOfflinePage) {
    event.respondWith(cached(request));
  }
});

// Some browsers wake it when the signal returns, even with every tab closed.
self.addEventListener("sync", (event) => event.waitUntil(device.checkSession().then(device.send)));
