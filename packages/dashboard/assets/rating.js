import { fetchPage, showPage } from "./live.js";

const TOAST_MS = 6000;
const STEPS = { j: 1, k: -1 };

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

async function rate(form, button) {
  const card = form.closest("[data-rates]");
  const index = cards().indexOf(card);
  const body = new URLSearchParams(new FormData(form, button));
  const change = Object.assign(document.createElement("a"), {
    href: form.action.replace(/\/rate$/, ""),
    textContent: "Change",
  });

  isSaving = true;

  try {
    showPage(await fetchPage(form.action, { method: "POST", body }));
    form.reset();
    select(index);
    toast(`Rated ${card.dataset.rates} ${button.value}. `, card.isConnected ? "" : change);
  } catch (error) {
    toast(`Not rated. ${error.message}`);
  } finally {
    isSaving = false;
  }
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) {
    return;
  }

  const key = event.key.toLowerCase();
  const selected = event.target.closest("[data-rates]");

  if (key in STEPS) {
    select(cards().indexOf(selected) + STEPS[key]);
    return;
  }

  // A key that is held down must not rate the whole inbox.
  if (!event.repeat) {
    (selected ?? document.getElementById("ratings"))
      ?.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`)
      ?.click();
  }
}

function onSubmit(event) {
  if (event.target.matches(".rating")) {
    event.preventDefault();

    if (!isSaving) {
      rate(event.target, event.submitter);
    }
  }
}

export function enableRating() {
  document.addEventListener("keydown", onKey);
  document.addEventListener("submit", onSubmit);
}
