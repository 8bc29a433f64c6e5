"use strict";

// Otherwise someone could change an option and then copy the code from before the change.
document.querySelector(".embed-options")?.addEventListener("change", ({ currentTarget }) => currentTarget.requestSubmit());
