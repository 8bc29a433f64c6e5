// A form with `data-passkey="create"` or `"get"` asks the browser for a passkey, and sends its answer.
// `webauthnJSON` comes with allauth.
for (const form of document.querySelectorAll("form[data-passkey]")) {
  const options = JSON.parse(document.getElementById("passkey-options").textContent);
  const failure = form.querySelector("[data-failure]");
  const button = form.querySelector("button");

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    failure.hidden = button.disabled = true;
    try {
      form.elements.credential.value = JSON.stringify(await webauthnJSON[form.dataset.passkey](options));
      form.submit();
    } catch {
      failure.hidden = button.disabled = false;
    }
  });
}
