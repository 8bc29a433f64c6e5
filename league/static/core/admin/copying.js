"use strict";

for (const button of document.querySelectorAll("[data-copied]")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    button.parentElement.querySelector("input").select();
    // `navigator.clipboard` needs HTTPS, which an office's site may not have.
    if (document.execCommand("copy")) button.textContent = button.dataset.copied;
  });
}
