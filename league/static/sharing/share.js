"use strict";

(() => {
  const button = document.querySelector("[data-share]");
  const label = button.textContent;

  // `navigator.clipboard` needs HTTPS, which an office's site may not have.
  function copy(url) {
    const field = Object.assign(document.createElement("input"), { value: url, readOnly: true, ariaLabel: label });
    button.after(field);
    field.select();
    // If even this fails, the address is left there to be copied by hand.
    if (!document.execCommand("copy")) return;
    field.remove();
    button.focus();
    button.textContent = button.dataset.share;
    setTimeout(() => (button.textContent = label), 3000);
  }

  button.hidden = false;
  button.addEventListener("click", () => {
    const url = location.href;
    if (!navigator.share) return copy(url);
    navigator.share({ title: document.title, url }).catch(({ name }) => name === "AbortError" || copy(url));
  });
})();
