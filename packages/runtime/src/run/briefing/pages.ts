import { reasonOf } from "../toolbox/call.js";
import type { Section } from "./layout.js";
import { linesOf, type Subject } from "./subject.js";

const MAX_PAGES = 2;
const MAX_PAGE_LINES = 40;

/** An address with no path. A longer one in a prompt may do something when it is requested. */
const HOME_PAGE = /https?:\/\/[\w.-]*\w(?::\d+)?\/?(?=[.,;)]?(?:\s|$))/g;

/** Those that an incident is about go first. */
function urlsOf({ settings, run, incidents }: Subject): string[] {
  const named = settings.urls?.map(({ url }) => url) ?? [];
  const { probe, prompt } = run.agent;
  const inPrompt = probe && "checks" in probe ? (prompt.match(HOME_PAGE) ?? []) : [];
  const urls = named.length > 0 ? named : inPrompt;
  const titles = incidents.flatMap(({ findings }) => findings.map(({ title }) => title));
  const isFailing = (url: string): boolean =>
    titles.some((title) => title.startsWith(`${url.replace(/[?#].*/s, "")} `));

  return [...new Set([...urls.filter(isFailing), ...urls])];
}

/** That a page cannot be read is what it says. */
async function describePage(url: string, { read }: Subject): Promise<Section> {
  const text = await read<string>("fetch", { url, as: "text" }).catch(reasonOf);
  const lines = text === undefined ? [] : [url, ...linesOf(text.trim() || "(an empty page)")];

  return {
    heading: "What the site's page says now:",
    source: "page",
    items: lines.length > MAX_PAGE_LINES ? [...lines.slice(0, MAX_PAGE_LINES), "…"] : lines,
    more: "See watch.fetch.",
    weight: 0.5,
  };
}

export function describePages(subject: Subject): Promise<Section[]> {
  const urls = urlsOf(subject).slice(0, MAX_PAGES);

  return Promise.all(urls.map((url) => describePage(url, subject)));
}
