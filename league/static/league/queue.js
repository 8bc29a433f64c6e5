"use strict";

// A poll that answers while the player is leaving the page must not reload it from under their tap.
let isLeaving = false;
window.addEventListener("beforeunload", () => (isLeaving = true));
window.addEventListener("pageshow", () => (isLeaving = false));
document.addEventListener("htmx:beforeOnLoad", (event) => isLeaving && event.preventDefault());
