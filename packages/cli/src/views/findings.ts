import type { Finding } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";
import { dotted, lines, paragraphs, plural, relativeTime, severityLabel } from "./format.js";

function stateOf({
  state,
  opened_at: openedAt,
  snoozed_until: until,
  resolved_at: resolvedAt,
}: Finding): string {
  const states = {
    open: `opened ${relativeTime(openedAt)}`,
    snoozed: until ? `snoozed, back ${relativeTime(until)}` : "snoozed for good",
    resolved: `opened ${relativeTime(openedAt)}, resolved ${relativeTime(resolvedAt ?? openedAt)}`,
  };

  return states[state];
}

function describeCount({
  count: total,
  first_seen_at: firstAt,
  last_seen_at: lastAt,
}: Finding): string | undefined {
  return total === null
    ? undefined
    : `${plural(total, "time")}, first ${relativeTime(firstAt)}, last ${relativeTime(lastAt)}`;
}

export function describeFindings(
  findings: readonly Finding[],
  screen: Screen,
  withDetail = false,
): string {
  const { color } = screen;
  const hasManyHosts = new Set(findings.map(({ host }) => host)).size > 1;

  const described = findings.map((finding) => {
    const { agent, key, title, severity, state, host, detail } = finding;
    const label = severityLabel(severity, state === "open", screen);
    const facts = dotted(
      `${agent} ${key}`,
      hasManyHosts && host,
      describeCount(finding),
      stateOf(finding),
    );

    return lines(
      screen.wrap(lines(title, color.dim(facts)), `${label}  `),
      withDetail && detail && screen.quote(detail.trimEnd(), " ".repeat(9)),
    );
  });

  return paragraphs(...described);
}
