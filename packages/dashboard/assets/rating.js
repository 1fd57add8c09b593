import { fetchPage, showPage } from "./live.js";

const TOAST_MS = 6000;
const STEPS = { j: 1, k: -1 };

/** Keys and presses that came while a rating was being saved, in their order. */
const waiting = [];

let isSaving = false;
let toastTimer;

const cards = () => [...document.querySelectorAll("[data-rates]")];

function toast(...content) {
  const element = document.getElementById("toast");

  element.replaceChildren(...content);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), TOAST_MS);
}

function select(index) {
  const all = cards();

  all[Math.max(0, Math.min(index, all.length - 1))]?.focus();
}

function runWaiting() {
  while (!isSaving && waiting.length > 0) {
    waiting.shift()();
  }
}

function inTurn(step) {
  waiting.push(step);
  runWaiting();
}

async function rate(button) {
  const { form } = button;
  const card = form.closest("[data-rates]");
  const index = cards().indexOf(card);
  const neighbour = cards()[index + 1] ?? cards()[index - 1];
  const body = new URLSearchParams(new FormData(form, button));
  const change = Object.assign(document.createElement("a"), {
    href: card.querySelector("h3 a")?.href,
    textContent: "Change",
  });

  isSaving = true;

  try {
    showPage(await fetchPage(form.action, { method: "POST", body }));
    form.reset();
    toast(`Rated ${card.dataset.rates} ${button.value}. `, card.isConnected ? "" : change);

    if (document.activeElement === document.body || card.contains(document.activeElement)) {
      (card.isConnected ? card : neighbour)?.focus();
    }
  } catch (error) {
    // They were meant for the cards after this one, which is still selected.
    waiting.length = 0;
    toast(`Not rated. ${error.message}`);
  } finally {
    isSaving = false;
    runWaiting();
  }
}

function press(key) {
  const selected = document.activeElement.closest("[data-rates]");
  const button = (selected ?? document.getElementById("ratings"))?.querySelector(
    `[aria-keyshortcuts="${CSS.escape(key)}"]`,
  );

  if (key in STEPS) {
    select(cards().indexOf(selected) + STEPS[key]);
  } else if (button) {
    rate(button);
  }
}

function onKey(event) {
  const key = event.key.toLowerCase();
  const isTyping = event.target.matches("input, select, textarea");

  // A key that is held down must not rate the whole inbox.
  const isHeld = event.repeat && !(key in STEPS);

  if (!(event.ctrlKey || event.metaKey || event.altKey || isTyping || isHeld)) {
    inTurn(() => press(key));
  }
}

function onSubmit(event) {
  const { submitter } = event;

  if (event.target.matches(".rating")) {
    event.preventDefault();
    inTurn(() => submitter.isConnected && rate(submitter));
  }
}

export function enableRating() {
  document.addEventListener("keydown", onKey);
  document.addEventListener("submit", onSubmit);
}
