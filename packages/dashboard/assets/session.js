const { base, session } = document.documentElement.dataset;
const STORAGE_KEY = `watch session ${base}`;

function addressWith(wanted) {
  const address = new URL(location.href);

  address.searchParams.delete("token");
  address.searchParams.set("session", wanted);

  return address;
}

/** Unlike a cookie, this storage belongs to one port. A browser may refuse it altogether. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/**
 * Takes the token out of the address, where it would reach bookmarks and screen shares. Keeps the
 * session, so that a typed address or an old bookmark can be tried again with it.
 */
export function keepSession() {
  if (session) {
    history.replaceState(null, "", addressWith(session));
    withStorage((storage) => storage.setItem(STORAGE_KEY, session));
  } else if (document.querySelector("[data-may-resume]")) {
    const kept = withStorage((storage) => storage.getItem(STORAGE_KEY));

    if (kept && kept !== new URLSearchParams(location.search).get("session")) {
      location.replace(addressWith(kept));
    }
  }
}
