"use strict";

// A worker, because browsers slow a hidden tab's own timers to once a minute: longer than a ready check.
onmessage = ({ data: milliseconds }) => setInterval(() => postMessage("tick"), milliseconds);
