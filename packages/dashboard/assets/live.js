const PATIENCE_MS = 15_000;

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

  patchChildren(shown, fresh);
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

/** Rejects with the server's own words when it refuses. */
export async function fetchPage(address, options) {
  const response = await fetch(address, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");

  if (!response.ok) {
    throw new Error(page.getElementById("failure")?.textContent ?? response.statusText);
  }

  return page;
}

export function showPage(page) {
  document.title = page.title;

  for (const id of ["tabs", "main"]) {
    patch(document.getElementById(id), page.getElementById(id));
  }
}

async function refresh() {
  const offline = document.getElementById("offline");

  try {
    const page = await fetchPage(location.href);

    if (!document.querySelector(".menu[open]")) {
      showPage(page);
    }

    offline.hidden = true;
  } catch {
    offline.hidden = false;
  }
}

/** Polls for as long as the page asks for it. The store is the source, so any process's run shows. */
export function keepFresh() {
  const delayMs = Number(document.querySelector("main").dataset.refreshMs);

  if (delayMs) {
    setTimeout(() => refresh().then(keepFresh), delayMs);
  }
}
