import type { Proposal } from "../../contracts/discovery.js";
import { kindOf } from "./app/connections.js";
import { findHealthRoute } from "./app/health-route.js";
import { isLoopback } from "./host/listeners.js";
import { programOf } from "./host/processes.js";
import type { Survey } from "./survey.js";

const SITE_VARIABLE = /^(NEXT_PUBLIC_|VITE_)?(APP|SITE|PUBLIC|NEXTAUTH)_URL$/;

/** Node's inspector, PHP-FPM, Xdebug, debugpy and Java's debugger listen too, but not for a browser. */
const NOT_HTTP_PORTS = [9229, 9003, 5678, 5005];
const WEB_PORTS = [80, 3000, 4000, 5000, 8000, 8080];
const PROXY_IMAGE = /^(nginx|caddy|traefik|haproxy|httpd)/;

interface Address {
  origin: string;
  why: string;
  path?: string;
}

function fromWebServers({ sites }: Survey): Address[] {
  return sites.flatMap(({ server, origin }) =>
    origin ? { origin, why: `${server} serves this application there` } : [],
  );
}

function fromVariables({ environments, listeners }: Survey): Address[] {
  return environments.flatMap(({ source, variables }) =>
    Object.entries(variables).flatMap(([name, value]) => {
      const url = SITE_VARIABLE.test(name) && /^https?:/.test(value) ? URL.parse(value) : null;

      // A starter `.env` says `http://localhost`, wherever the application runs.
      const isServed =
        url &&
        (!isLoopback(url.hostname) || listeners.some(({ port }) => port === Number(url.port)));

      return isServed ? { origin: url.origin, why: `${name} in ${source} names it` } : [];
    }),
  );
}

function fromContainers({ services }: Survey): Address[] {
  const proxies = services.filter(
    ({ image = "", ports }) => PROXY_IMAGE.test(image) && ports.has(80),
  );
  const path = services.find(({ image, healthPath }) => healthPath && !image)?.healthPath;

  // Beside a service that is built from the project, a ready-made image is a tool such as Adminer.
  const built = services.filter(({ image, ports }) => !image && ports.size > 0);
  const fronts = [proxies, built].find(({ length }) => length > 0) ?? services;

  return fronts.flatMap(({ name, image, ports, healthPath }) => {
    const inner =
      WEB_PORTS.find((port) => ports.has(port)) ?? (image ? undefined : [...ports.keys()][0]);
    const port = !kindOf(image) && ports.get(inner ?? 0);
    const why = `the service ${name} publishes that port`;

    return port ? { origin: `http://127.0.0.1:${port}`, why, path: healthPath ?? path } : [];
  });
}

/** A process's further ports are mostly for gRPC or metrics. */
function fromProcesses({ processes }: Survey): Address[] {
  const rankOf = (port: number): number => (WEB_PORTS.includes(port) ? 0 : port);

  return processes.flatMap((one) =>
    one.listeners
      .flatMap((listener) =>
        listener.port && !NOT_HTTP_PORTS.includes(listener.port) ? listener : [],
      )
      .toSorted((left, right) => rankOf(left.port) - rankOf(right.port))
      .slice(0, 1)
      .map(({ host, port }) => ({
        origin: `http://${host}:${port}`,
        why: `${programOf(one)} (pid ${one.pid}) listens there, from this folder`,
      })),
  );
}

/**
 * Takes the way in that is nearest to a visitor's. Behind a proxy, a server may refuse a request
 * that names no known host, and log an error for each of ours.
 */
export function proposeUrls(survey: Survey): Proposal[] {
  const route = findHealthRoute(survey.root) ?? "/";

  const addresses = [fromWebServers, fromVariables, fromContainers, fromProcesses]
    .map((find) => find(survey))
    .find((found) => found.length > 0);

  return (addresses ?? []).map(({ origin, path = route, why }) => ({
    setting: "urls",
    value: path === "/" ? origin : origin + path,
    why,
  }));
}
