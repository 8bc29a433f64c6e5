"use strict";

// Makes the score fields quicker to fill in. They all work without it, and it only ever types into them.
//
//   data-side="2"      holds one side's names, score and place
//   data-name-of="2"   shows that side's names, where they are typed into the same form
//   data-key="−"       on a box: a character that number pads lack, which a touch screen offers above it
//   data-most="7"      on a box: a touch screen moves on as soon as another digit would pass this
//   data-total="24"    around two boxes: typing in one fills in the other, unless that was typed too
//   data-field="id"    an error in a live preview, to be shown in the `data-errors` around that field
(() => {
  const isTouch = matchMedia("(pointer: coarse)");
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function type(input, value) {
    if (input.value === String(value)) return;
    input.value = value;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function namesOf(side) {
    return side.dataset.names ?? all("[name$=-name]", side).map((input) => input.value.trim()).filter(Boolean).join(" + ");
  }

  function showNames() {
    for (const element of all("[data-name-of]")) {
      const side = document.querySelector(`[data-side="${element.dataset.nameOf}"]`);
      element.dataset.heading ??= element.textContent;
      if (side) element.textContent = namesOf(side) || element.dataset.heading;
    }
  }

  // Sets

  const gamesIn = (row) => all(".score-box", row).slice(0, 2).map((input) => parseInt(input.value));

  function offerTiebreaks() {
    for (const label of all(".tiebreak")) {
      const [a, b] = gamesIn(label.parentElement);
      const isPossible = Math.abs(a - b) === 1 && Math.min(a, b) >= 3;
      label.classList.toggle("is-idle", !isPossible && !label.querySelector("input").value);
    }
  }

  function moveOn(input) {
    const table = input.closest(".sets");
    if (!table || !(input.value === "0" || input.value * 10 > input.dataset.most)) return;
    const boxes = all("label:not(.is-idle) > .score-box", table);
    const next = boxes[boxes.indexOf(input) + 1];
    const sets = all(".score-row", table).map(gamesIn);
    const won = Math.max(sets.filter(([a, b]) => a > b).length, sets.filter(([a, b]) => a < b).length);
    const isOver = won > (Number(table.dataset.bestOf) || Infinity) / 2 && !input.closest(".score-row").contains(next);
    if (!next || isOver) input.blur();
    else if (!next.value) next.focus();
  }

  // A fixed total

  const typedByHand = new WeakSet();

  function fillInOpponents(input) {
    const match = input.closest("[data-total]");
    const other = match && all(".score-box", match).find((box) => box !== input);
    if (!other) return;
    typedByHand[input.value ? "add" : "delete"](input);
    const rest = /^\d+$/.test(input.value) ? match.dataset.total - input.value : -1;
    if (!typedByHand.has(other)) other.value = rest < 0 ? "" : rest;
  }

  // The missing key

  const DNF = "DNF";
  const key = create("button", { type: "button", className: "score-key", tabIndex: -1 });
  // The box keeps the focus, and so the number pad stays open.
  key.addEventListener("mousedown", (event) => event.preventDefault());
  key.addEventListener("click", () => {
    const input = key.previousElementSibling;
    if (key.textContent === DNF) type(input, input.value ? "" : DNF);
    else if (input.dataset.key === ":") type(input, `${input.value}:`);
    else type(input, /^[-−]/.test(input.value) ? input.value.slice(1) : `−${input.value}`);
  });

  // No time begins with a colon, so until then the key is for a side that did not finish.
  function labelKey(input) {
    const isIdle = input.dataset.key === ":" && ["", DNF].includes(input.value);
    Object.assign(key, { textContent: isIdle ? DNF : input.dataset.key, ariaLabel: isIdle ? DNF : input.dataset.keyLabel });
  }

  document.addEventListener("focusin", ({ target }) => {
    if (!(isTouch.matches && target.dataset?.key)) return key.remove();
    labelKey(target);
    target.after(key);
  });

  // Finishing order. The places in the boxes are all that it remembers.

  class FinishingOrder extends HTMLElement {
    taps = [];

    connectedCallback() {
      this.tie = this.querySelector("[data-tie]");
      this.undo = this.querySelector("[data-undo]");
      this.tie.onclick = () => (this.tie.ariaPressed = String(this.tie.ariaPressed !== "true"));
      this.undo.onclick = () => this.takeBack(this.taps.findLast((box) => box.value) ?? this.placed.at(-1));
      this.hidden = false;
      this.draw();
    }

    get sides() {
      const sides = all("[data-side]", this.closest("form")).map((side) => [namesOf(side), side.querySelector("[name$=-place]")]);
      return sides.filter(([names, box]) => names && box);
    }

    get placed() {
      return this.sides.map(([, box]) => box).filter((box) => box.value > 0).sort((a, b) => a.value - b.value);
    }

    tap(box) {
      if (box.value) return this.takeBack(box);
      const last = Number(this.placed.at(-1)?.value ?? 0);
      const isTied = this.tie.ariaPressed === "true" && last;
      this.tie.ariaPressed = "false";
      this.taps.push(box);
      type(box, isTied ? last : Math.max(last, this.placed.length) + 1);
    }

    takeBack(box) {
      type(box, "");
      const places = this.placed.map((each) => [each, Number(each.value)]);
      for (const [each, own] of places) type(each, 1 + places.filter(([, other]) => other < own).length);
    }

    // Buttons are kept rather than made again, so that the one in focus stays there.
    draw() {
      const list = this.querySelector("[data-names]");
      const { sides } = this;
      while (list.children.length > sides.length) list.lastChild.remove();
      sides.forEach(([names, box], index) => {
        const button = list.children[index] ?? list.appendChild(create("button", { type: "button", className: "score-choice" }));
        button.replaceChildren(create("b", { textContent: box.value }), " ", create("bdi", { textContent: names }));
        Object.assign(button, { ariaPressed: String(Boolean(box.value)), onclick: () => this.tap(box) });
      });
      this.tie.disabled = this.undo.disabled = !this.placed.length;
    }
  }

  // Errors

  function showErrorsBesideFields() {
    if (!document.querySelector("#verdict, #preview")) return;
    for (const list of all("[data-errors] > .errorlist")) list.remove();
    for (const box of all(".score-box")) box.ariaInvalid = null;
    for (const problem of all("[data-field]")) {
      const field = document.getElementById(problem.dataset.field);
      const around = field?.closest("[data-errors]");
      if (!around?.checkVisibility()) continue;
      const list = around.appendChild(create("ul", { className: "errorlist", id: `${field.id}_error`, role: "alert" }));
      list.append(create("li", { textContent: problem.dataset.error, role: "none" }));
      field.ariaInvalid = "true";
      field.setAttribute("aria-describedby", list.id);
      problem.classList.add("is-moved");
    }
  }

  function refresh() {
    showNames();
    offerTiebreaks();
    for (const box of isTouch.matches ? all("[data-key]") : []) box.inputMode = "decimal";
    for (const order of all("finishing-order")) order.draw();
  }

  document.addEventListener("input", ({ target, inputType }) => {
    refresh();
    if (target === key.previousElementSibling) labelKey(target);
    if (target.matches(".score-box")) fillInOpponents(target);
    // Someone with a keyboard presses Tab, which would then skip a box.
    if (isTouch.matches && inputType === "insertText" && target.dataset.most) moveOn(target);
  });
  document.addEventListener("htmx:afterSettle", () => {
    refresh();
    showErrorsBesideFields();
  });
  customElements.define("finishing-order", FinishingOrder);
  refresh();
})();
