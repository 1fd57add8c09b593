import { keepFresh, loadCharts } from "./live.js";
import { enableRating } from "./rating.js";
import { keepSession } from "./session.js";

function closeMenus(event) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (event.key === "Escape") {
      menu.open = false;
      menu.querySelector("summary").focus();
    } else if (event.type === "click" && !menu.contains(event.target)) {
      menu.open = false;
    }
  }
}

/** Approving can wait on a verifier. A second press meanwhile would only be refused. */
function submitOnce(event) {
  const form = event.target;

  if (form.ariaBusy) {
    event.preventDefault();
  } else if (form.method === "post" && !event.defaultPrevented) {
    form.ariaBusy = "true";
  }
}

function releaseForms() {
  for (const form of document.forms) {
    form.ariaBusy = null;
  }
}

keepSession();
loadCharts();
enableRating();
keepFresh();

addEventListener("click", closeMenus);
addEventListener("keydown", closeMenus);
addEventListener("submit", submitOnce);
addEventListener("pageshow", releaseForms);
