import type { Finding } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";
import { dotted, lines, paragraphs, relativeTime } from "./format.js";

function stateOf({ state, opened_at: openedAt, snoozed_until: until }: Finding): string {
  const states = {
    open: `opened ${relativeTime(openedAt)}`,
    snoozed: until ? `snoozed, back ${relativeTime(until)}` : "snoozed for good",
    resolved: "resolved",
  };

  return states[state];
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
    const alarm = severity === "major" ? color.red : color.yellow;
    const label = state === "open" ? alarm(`● ${severity}`) : color.dim(`○ ${severity}`);
    const facts = dotted(`${agent} ${key}`, hasManyHosts && host, stateOf(finding));

    return lines(
      screen.wrap(lines(title, color.dim(facts)), `${label}  `),
      withDetail && detail && screen.quote(detail.trimEnd(), " ".repeat(9)),
    );
  });

  return paragraphs(...described);
}
