import type { Incident, Signal } from "@watch/runtime";

const MAX_CHARTS_PER_GROUP = 6;
const MAX_LEADING_CHARTS = 3;

/** In the order of the page. A series belongs to the first group whose pattern fits its name. */
const GROUPS = [
  { title: "Traffic and errors", pattern: /^(requests|logins)(:|$)/ },
  { title: "Latency", pattern: /^latency:|^url:.*:latency$/ },
  { title: "Uptime", pattern: /^(?!log:|route:).*:up$/ },
  { title: "Queues and jobs", pattern: /^(queue|job):/ },
  { title: "Databases", pattern: /^(postgres|mysql|redis):/ },
  { title: "Host", pattern: /^(disk|memory|load|inodes)(:|$)/ },
  { title: "Routes", pattern: /^route:/, isDetail: true },
  { title: "Log lines", pattern: /^log:/, isDetail: true },
  { title: "Growth", pattern: /^growth:/, isDetail: true },
  { title: "Others", pattern: /^/ },
];

/** What says most about an application, best first. */
const VITALS = [
  /^requests$/,
  /^requests:5xx$/,
  /^latency:p50$/,
  /^url:.*:up$/,
  /^url:.*:latency$/,
  /^memory$/,
  /^load$/,
  /^disk:/,
];

export interface SignalGroup {
  title: string;
  charted: Signal[];
  /** There may be hundreds, so these are only named. */
  listed: Signal[];
}

function rankOf({ name }: Signal): number {
  const rank = VITALS.findIndex((pattern) => pattern.test(name));

  return rank < 0 ? VITALS.length : rank;
}

function byRank(signals: readonly Signal[]): Signal[] {
  return signals.toSorted((left, right) => rankOf(left) - rankOf(right));
}

/** An unusual series is charted before any other of its group. */
export function groupSignals(signals: readonly Signal[]): SignalGroup[] {
  const groupOf = ({ name }: Signal) => GROUPS.find(({ pattern }) => pattern.test(name));

  return GROUPS.flatMap((group) => {
    const members = byRank(signals.filter((signal) => groupOf(signal) === group));
    const chosen = members
      .filter(({ unusual }) => unusual || !group.isDetail)
      .sort((left, right) => Number(right.unusual) - Number(left.unusual))
      .slice(0, MAX_CHARTS_PER_GROUP);

    const charted = members.filter((signal) => chosen.includes(signal));
    const listed = members.filter((signal) => !chosen.includes(signal));

    return members.length > 0 ? { title: group.title, charted, listed } : [];
  });
}

export function vitalSignals(signals: readonly Signal[]): Signal[] {
  return byRank(signals.filter((signal) => rankOf(signal) < VITALS.length)).slice(
    0,
    MAX_LEADING_CHARTS,
  );
}

/** Its own series, from the hosts that saw it. The site's traffic fills the row, unless it is a matter apart. */
export function incidentSignals(
  signals: readonly Signal[],
  { series, findings, cause }: Incident,
): Signal[] {
  const nearby = signals.filter(({ host }) => findings.some((finding) => finding.host === host));
  const own = series.flatMap((name) => nearby.filter((signal) => signal.name === name));
  const all = new Set([...own, ...(cause === "separate" ? [] : vitalSignals(nearby))]);

  return [...all].slice(
    0,
    own.length > MAX_LEADING_CHARTS ? MAX_CHARTS_PER_GROUP : MAX_LEADING_CHARTS,
  );
}
