const PATIENCE_MS = 15_000;
const HEADLINE_REFRESH_MS = 5000;
const NO_ANSWER = "The dashboard is not answering.";
const NEW_TOKEN = "The dashboard's token has changed. Open its new address.";

const identityOf = (node) => `${node.nodeName} ${node.id} ${node.dataset?.key}`;

/** Changes only what differs, so that focus, selection, typed text and open folds survive. */
function patch(shown, fresh) {
  if (shown.isEqualNode(fresh)) {
    return;
  }

  if (shown.nodeType !== Node.ELEMENT_NODE) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }

  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (fresh.hasAttribute(name)) {
      shown.setAttribute(name, fresh.getAttribute(name));
    } else if (name !== "open") {
      shown.removeAttribute(name);
    }
  }

  // A chart draws its own children.
  if (shown.localName !== "watch-chart") {
    patchChildren(shown, fresh);
  }
}

function patchChildren(shown, fresh) {
  const wanted = new Set([...fresh.childNodes].map(identityOf));

  for (const child of [...shown.childNodes].filter((node) => !wanted.has(identityOf(node)))) {
    child.remove();
  }

  const children = [...fresh.childNodes];

  children.forEach((child, index) => {
    const current = shown.childNodes[index] ?? null;

    if (current && identityOf(current) === identityOf(child)) {
      patch(current, child);
    } else {
      shown.insertBefore(child, current);
    }
  });

  while (shown.childNodes.length > children.length) {
    shown.lastChild.remove();
  }
}

/** The chart library is fetched only for a page that has a chart. */
export function loadCharts() {
  if (document.querySelector("watch-chart")) {
    import("./chart.js");
  }
}

/** Rejects with a sentence for the reader: the server's own, if it gave one. */
export async function fetchPage(address, options) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(address, { ...options, signal }).catch(() => undefined);
  const html = await response?.text().catch(() => "");
  const page = new DOMParser().parseFromString(html ?? "", "text/html");

  if (response?.status === 401) {
    throw new Error(NEW_TOKEN);
  }

  if (!response?.ok || !html) {
    throw new Error(page.getElementById("failure")?.textContent ?? NO_ANSWER);
  }

  return page;
}

function showParts(page, selector) {
  for (const shown of document.querySelectorAll(selector)) {
    patch(shown, page.getElementById(shown.id));
  }
}

export function showPage(page) {
  document.title = page.title;
  showParts(page, "#headline, .count, #main");
  loadCharts();
}

async function refresh({ refreshMs, headline }) {
  const offline = document.getElementById("offline");

  try {
    const page = await fetchPage(refreshMs ? location.href : headline);

    if (refreshMs && !document.querySelector(".menu[open]")) {
      showPage(page);
    } else {
      showParts(page, "#headline, .count");
    }

    offline.hidden = true;
  } catch (error) {
    offline.textContent = `${error.message} What you see may be out of date.`;
    offline.hidden = false;
  }
}

/** The store is the source, so what any process does shows. */
export function keepFresh() {
  const asked = document.querySelector("main").dataset;

  if (asked.headline) {
    setTimeout(
      () => refresh(asked).then(keepFresh),
      Number(asked.refreshMs ?? HEADLINE_REFRESH_MS),
    );
  }
}
