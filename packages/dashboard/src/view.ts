import type { Signal, Status, Watch } from "@watch/runtime";
import { createContext, useContext } from "hono/jsx";

export interface Site {
  watch: Watch;
  /** The prefix of every path: empty, or such as `/ops/watch`. */
  base: string;
}

/** What every part of a page may need, whichever page it is on. */
export interface View {
  base: string;
  session?: string;
  status: Status;
}

export type Query = Record<string, string | undefined>;

export const ViewContext = createContext<View | undefined>(undefined);

export function useView(): View {
  return useContext(ViewContext) as View;
}

export function runPath(runId: string): string {
  return `/runs/${encodeURIComponent(runId)}`;
}

export function incidentPath(incidentId: string): string {
  return `/incidents/${encodeURIComponent(incidentId)}`;
}

export function addressOf(
  { base, session }: Omit<View, "status">,
  path: string,
  query: Query = {},
): string {
  const given = Object.entries({ ...query, session }).filter(
    (entry): entry is [string, string] => !!entry[1],
  );

  return `${base}${path}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`;
}

/** The address of one of the dashboard's own paths. Call it while rendering. */
export function href(path: string, query?: Query): string {
  return addressOf(useView(), path, query);
}

export function signalHref({ name, agent, host }: Signal, period?: string): string {
  return href("/signals", { name, agent, host, period });
}
