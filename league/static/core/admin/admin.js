"use strict";

// A fieldset with the class `when--system--arena` is shown only while the field `system` is `arena`.
function showChosenFieldsets() {
  for (const fieldset of document.querySelectorAll("form [class*='when--']")) {
    const conditions = [...fieldset.classList].filter((name) => name.startsWith("when--"));
    fieldset.hidden = conditions.some((condition) => {
      const [, name, ...values] = condition.split("--");
      const field = fieldset.closest("form").elements[name];
      return field && !values.includes(field.value);
    });
  }
}

async function suggestNames(input) {
  const typed = input.value;
  const url = new URL(input.list.dataset.source, location);
  url.searchParams.set("q", typed);
  // Names can be typed without suggestions, and the form's own requests say what is wrong.
  const response = await fetch(url, { redirect: "manual" }).catch(() => null);
  const { names } = response?.ok ? await response.json() : { names: [] };
  // The fields share one list, so a late answer for another field must not replace it.
  if (input === document.activeElement && input.value === typed) input.list.replaceChildren(...names.map((name) => new Option(name)));
}

function addTeammate(side) {
  const slots = side.querySelectorAll(".slot");
  const slot = slots[slots.length - 1].cloneNode(true);
  for (const element of slot.querySelectorAll("input, label")) {
    for (const name of ["name", "id", "for"].filter((each) => element.hasAttribute(each))) {
      element.setAttribute(name, element.getAttribute(name).replace(/-\d+-/, `-${slots.length + 1}-`));
    }
  }
  slot.querySelectorAll(".errorlist").forEach((errors) => errors.remove());
  for (const input of slot.querySelectorAll("input")) {
    if (input.type === "checkbox") input.checked = false;
    else input.value = "";
  }
  slots[slots.length - 1].after(slot);
  slot.querySelector("input").focus();
}

// Select2 hides the field that the label belongs to, and leaves its stand-ins without a name.
function labelAutocompletes() {
  for (const select of document.querySelectorAll("select.admin-autocomplete")) {
    for (const part of select.parentElement.querySelectorAll(".select2 [role$=box]")) {
      part.removeAttribute("aria-labelledby");
      part.ariaLabel = select.labels[0]?.textContent;
    }
  }
}

window.addEventListener("load", () => setTimeout(labelAutocompletes));
document.addEventListener("change", showChosenFieldsets);
document.addEventListener("previewed", () => document.querySelector("[data-waiting]").requestSubmit());
document.addEventListener("input", ({ target }) => target.list?.dataset.source && suggestNames(target));
// In a sport of many sides, naming the last one makes room for another.
document.addEventListener("input", ({ target }) => target.closest(".field-of-many > .side")?.nextElementSibling?.setAttribute("open", ""));
document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add-teammate]")) addTeammate(target.closest(".side"));
  if (target.matches("input.copy")) target.select();
  if (!target.closest(".menu")) document.querySelector(".menu [open]")?.removeAttribute("open");
});

showChosenFieldsets();
document.querySelectorAll("[data-add-teammate]").forEach((button) => (button.hidden = false));
document.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest" });
