import type { Agent } from "./agent.js";
import type { Settings } from "./settings.js";

const HOST_OF_URL =
  /\bhttps?:\/\/(?:[^\s/@]*@)?(\[[\da-f:.]+\](?::\d+)?|[\p{L}\p{N}.-]+(?::\d+)?)/giu;
const DOTTED_NAME = /(?<![\w./@-])(?:[a-z\d-]+\.)+[a-z]{2,}(?![\w(-]|\.\w)/gi;

/** Anyone can register `deploy.sh`, `app.py` or `watch.report`, so few endings make a bare name a host. */
const HOST_ENDING =
  /\.(com|org|net|edu|gov|io|dev|app|ai|co|eu|us|uk|ca|au|nz|de|fr|nl|se|no|fi|dk|ch|at|it|es|jp|br)$/i;

function hostsOfUrls(text: string): string[] {
  return [...text.matchAll(HOST_OF_URL)].flatMap(([, host]) => host ?? []);
}

function bareHosts(text: string): string[] {
  return (text.match(DOTTED_NAME) ?? []).filter((name) => HOST_ENDING.test(name));
}

/** The hosts that the owner wrote: in the settings, or in an agent's prompt, goal or probe. */
export function namedHosts(settings: Settings, { prompt, goal, probe }: Agent): string[] {
  const prose = `${prompt}\n${goal?.text ?? ""}`;
  const data = JSON.stringify([settings.urls, probe]);
  const hosts = [...hostsOfUrls(`${prose}\n${data}`), ...bareHosts(prose)];

  return [
    ...new Set([
      ...settings.fetch.allowHosts,
      ...hosts.filter((host) => URL.canParse(`http://${host}`)),
    ]),
  ];
}

/** An agent's `only_hosts` can narrow the project's, and never widen it. */
export function onlyHostsFor({ fetch }: Settings, agent: Agent): readonly string[] | undefined {
  const { onlyHosts = ["*"] } = fetch;

  return (
    agent.onlyHosts?.filter((host) => onlyHosts.includes("*") || onlyHosts.includes(host)) ??
    fetch.onlyHosts
  );
}
