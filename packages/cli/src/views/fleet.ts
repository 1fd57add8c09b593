import type { copyHistory, Status } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";
import { plural, relativeTime } from "./format.js";

export function describeHosts(hosts: Status["hosts"], screen: Screen): string {
  if (hosts.length === 0) {
    return screen.wrap("No host has joined. Hosts need `store: postgres://…` in watchd.yaml.");
  }

  return screen.table({
    head: ["HOST", "LAST HEARD", "ROLE"],
    rows: hosts.map(({ name, state, roles, last_seen_at: lastSeenAt }) => [
      name,
      relativeTime(lastSeenAt),
      state === "live" ? roles.join(", ") : screen.color.red("silent"),
    ]),
  });
}

export function describeCopy(
  { host, rows }: Awaited<ReturnType<typeof copyHistory>>,
  mustSetStore: boolean,
): string {
  const counts = `${plural(rows.runs, "run")}, ${plural(rows.findings, "finding")}`;
  const next = mustSetStore ? " Now set `store` in watchd.yaml to that URL." : "";

  return `Copied ${counts} and all else, as the history of ${host}. The SQLite file is kept.${next}`;
}
