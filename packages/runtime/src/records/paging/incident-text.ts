import type { TimelineRecord } from "@watch/store";
import { formatDuration } from "../../project/duration.js";
import { timeInWords } from "../../util/calendar.js";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../util/clock.js";
import { bulletList, codeBlock, inlineText } from "../../util/markdown.js";
import { paragraphs, plural, shorten } from "../../util/text.js";
import { isStanding, type TrackedFinding } from "../findings/finding.js";
import { diagnose, isOutage, isSiteDown, messageLinesOf, restates } from "../incidents/diagnose.js";
import type { TrackedIncident } from "../incidents/incident.js";
import { explains, TOGETHER_MS } from "../incidents/likeliest-cause.js";
import { isTold, type Update, untoldFindings } from "../incidents/news.js";
import { type Summary, summarize } from "../incidents/summary.js";
import { describeFlapping } from "../lifecycle.js";

const MAX_NAMED_ROUTES = 3;
const MAX_LISTED_FINDINGS = 4;
const MAX_LISTED_MATTERS = 20;
const MAX_LISTED_TITLE_CHARS = 100;
const MAX_EVIDENCE_CHARS = 500;
const MAX_EXCERPT_LINE_CHARS = 180;

const CHANGES = new Set(["deploy", "restart", "migration"]);

/** Only what was down recovers. */
const ENDINGS: Record<string, string> = { separate: "Resolved", security: "Stopped" };

export interface Occasion {
  update: Update;
  now: number;
  timeZone: string;
  /** From shortly before the incident, oldest first. */
  events: readonly TimelineRecord[];
  /** In a fleet, a message says where. */
  namesHosts: boolean;
}

/** To the minute, since a look is no more exact. */
export function describeDuration(ms: number): string {
  return formatDuration(
    ms < MINUTE_MS ? Math.max(SECOND_MS, ms) : Math.round(ms / MINUTE_MS) * MINUTE_MS,
  ).replace(/(?<=s)\d+ms$/, "");
}

function listed(items: readonly string[], maxItems: number): string {
  const more = items.length > maxItems ? ` and ${items.length - maxItems} more` : "";

  return `${items.slice(0, maxItems).join(", ")}${more}`;
}

/** `82% of requests, on POST /checkout`, or how often it happened. */
export function describeImpact({ share, routes, findings: [lead] }: Summary): string | undefined {
  const percent = share === undefined ? undefined : Math.round(share * 100);
  const amount = percent === undefined ? undefined : `${percent || "under 1"}% of requests`;
  const where = listed(routes, MAX_NAMED_ROUTES);

  if (amount || where) {
    return `affects ${amount && where ? `${amount}: ${where}` : (amount ?? where)}`;
  }

  return lead?.count && lead.count > 1 ? `seen ${lead.count} times` : undefined;
}

/** A first look also finds errors that stopped days ago, which must not read as going on. */
function describeAge({ findings }: Summary, now: number): string | false {
  const lastAt = Math.max(...findings.map(({ facts }) => facts?.lastAt ?? now));
  const days = Math.floor((now - lastAt) / DAY_MS);

  return days > 0 && `Last logged ${plural(days, "day")} ago.`;
}

/** The suspect, or that there is none, and the last change before the trouble. */
function describeOrigin(summary: Summary, { events, now, timeZone }: Occasion): string | undefined {
  const { place, suspects, cause, findings } = summary;
  const [suspect] = suspects ?? [];
  const where = place && !suspect?.reason.includes(place) && `In ${place}.`;

  if (suspect) {
    return [where, `Suspect: ${suspect.commit.slice(0, 7)} "${suspect.subject}".`, suspect.reason]
      .filter(Boolean)
      .join(" ");
  }

  const noticedAt = Math.min(...findings.map(({ openedAt }) => openedAt));
  const changes = events.filter(
    ({ kind, at }) =>
      CHANGES.has(kind) && at <= (kind === "deploy" ? noticedAt : summary.startedAt + MINUTE_MS),
  );
  const change =
    changes.findLast(({ kind }) => kind === "deploy") ??
    changes.findLast(({ kind, at }) => kind !== "restart" || summary.startedAt - at <= TOGETHER_MS);

  // A model may well have found its fault in a commit, and says so itself.
  const isAboutCode =
    findings[0]?.source !== "model" &&
    (suspects !== undefined || isOutage(summary) || change?.kind === "deploy");

  return cause === "separate" || cause === "security"
    ? undefined
    : [
        where,
        isAboutCode && "Nothing points to a commit.",
        change &&
          `Last change, at ${timeInWords(change.at, now, timeZone)}: ${change.text.replace(/\.$/, "")}.`,
      ]
        .filter(Boolean)
        .join(" ");
}

function describeEvidence({ findings: [lead], evidence }: Summary): string | undefined {
  if (lead?.facts?.trace) {
    const lines = messageLinesOf(evidence);
    const ends = [...new Set([lines[0], lines.findLast((line) => /error|exception/i.test(line))])];

    return codeBlock(
      ends.flatMap((line) => (line ? shorten(line, MAX_EXCERPT_LINE_CHARS) : [])).join("\n"),
    );
  }

  const text = shorten(evidence.trim(), MAX_EVIDENCE_CHARS);

  return text.includes("\n") ? codeBlock(text) : inlineText(text);
}

/** A log only shows the error. A check that has measured the same cause knows the first step. */
function describeFirstStep({ findings: [lead, ...others], topic }: Summary): string | undefined {
  const measured = others.find(
    (other) => topic && other.facts?.kind === "state" && diagnose(other).topic === topic,
  );

  return lead?.facts?.kind === "event" && measured
    ? codeBlock(shorten(measured.detail, MAX_EVIDENCE_CHARS))
    : undefined;
}

/**
 * Requests that fail are in the impact already, one cause may be in several logs, and it goes
 * without saying that work stops behind a fault.
 */
function listFindings(
  heading: string,
  findings: readonly TrackedFinding[],
  summary: Summary,
): string | undefined {
  const isAlone = summary.cause === "separate" || summary.cause === undefined;
  const maxItems = isAlone ? MAX_LISTED_MATTERS : MAX_LISTED_FINDINGS;

  const isInImpact = (finding: TrackedFinding): boolean =>
    diagnose(finding).cause === "failing_requests" &&
    summary.routes.length > 0 &&
    !(isSiteDown(finding) && summary.cause === "exception");

  const titles = findings
    .filter((finding) => !isInImpact(finding))
    .map(diagnose)
    .filter((other) => !restates(other, summary))
    .filter((other) => other.cause !== "silence" || !explains(summary, other))
    .map(({ title }) => title)
    .filter((title) => title !== summary.title);

  const distinct = [...new Set(titles)];
  const lines = distinct
    .slice(0, maxItems)
    .map((title) => inlineText(shorten(title, MAX_LISTED_TITLE_CHARS)));
  const more = distinct.length > maxItems ? [`and ${distinct.length - maxItems} more`] : [];

  return lines.length > 0
    ? paragraphs(`**${heading}**`, bulletList([...lines, ...more]))
    : undefined;
}

/** The title of a series' finding says since when, and two times would contradict each other. */
function describeStart(summary: Summary, start: string): string {
  const isInTitle = summary.findings[0]?.facts?.series && /since \d/.test(summary.title);
  const parts = [!isInTitle && `since ${start}`, describeImpact(summary)].filter(Boolean);

  return parts
    .join(", ")
    .replace(/^(.)(.*)/s, (_, first, rest) => `${first.toUpperCase()}${rest}.`);
}

function describeOpen(
  incident: TrackedIncident,
  summary: Summary,
  occasion: Occasion,
): (string | false | undefined)[] {
  const { update, now, timeZone } = occasion;
  const { startedAt, regressionOf, lifecycle, told, explanation } = incident;
  const start = describeStart(summary, timeInWords(startedAt, now, timeZone));
  const since = [describeAge(summary, now), start].filter(Boolean).join(" ");
  const isOpening = update === "opened";
  const isExplained = isOpening || !told?.hasExplanation;

  if (update === "explained") {
    return [since && inlineText(since), explanation];
  }

  const regression =
    isOpening &&
    regressionOf &&
    `${summary.cause === "exception" ? "A regression" : "It is back"}: this was resolved at ${timeInWords(regressionOf.endedAt, now, timeZone)}, as incident ${regressionOf.id}.`;

  const origin = describeOrigin(summary, occasion);
  const standing = incident.findings.filter((finding) => isStanding(finding) && !finding.isExcused);

  return [
    [since, origin, regression, describeFlapping(lifecycle)]
      .flatMap((line) => (line ? inlineText(line) : []))
      .join("\n"),
    update !== "reminder" && paragraphs(describeEvidence(summary), describeFirstStep(summary)),
    update === "worsened"
      ? listFindings("New:", untoldFindings(incident), summary)
      : listFindings("With it:", standing, summary),
    isExplained && explanation,
  ];
}

function describeRecovery(
  incident: TrackedIncident,
  summary: Summary,
  { now, timeZone }: Occasion,
): (string | undefined)[] {
  const { startedAt, recoveredAt = now, lifecycle } = incident;
  const [from, to] = [startedAt, recoveredAt].map((at) => timeInWords(at, now, timeZone));
  const reason = summary.findings[0]?.reason;
  const flapping = lifecycle.steadyMs > 0 && ` It came back ${plural(lifecycle.relapses, "time")}.`;

  const untold = summary.findings.filter(
    (finding) => finding.state === "resolved" && !isTold(incident, finding),
  );

  return [
    inlineText(
      `Resolved. It began at ${from} and ended at ${to}.${flapping || ""} ${reason ?? ""}`,
    ),
    listFindings("It also brought:", untold, summary),
  ];
}

/** The host's own word comes first, so that no text from a log or a model opens a message. */
function titleOf(
  { title, severity, startedAt, recoveredAt, told, regressionOf }: TrackedIncident,
  { cause }: Summary,
  { update, now }: Occasion,
): string {
  const icon = severity === "major" ? "🔴" : "🟡";

  const lastedMs = (recoveredAt ?? now) - startedAt;
  const lasted = lastedMs < MINUTE_MS ? "less than a minute" : describeDuration(lastedMs);

  const leads: Record<Update, string> = {
    opened: `${icon} ${regressionOf ? "Reopened" : "Opened"}:`,
    worsened: `${icon} ${told?.severity === severity ? "Update" : "Worsened"}:`,
    explained: `${icon} Explained:`,
    reminder: `${icon} Still open after ${describeDuration(now - startedAt)}:`,
    resolved: `✅ ${ENDINGS[cause ?? ""] ?? "Recovered"} after ${lasted}:`,
  };

  return `${leads[update]} ${title}`;
}

/** The title names the cause, the first line what users suffer and since when, and the second where to look. */
export function describeIncident(
  incident: TrackedIncident,
  occasion: Occasion,
): { title: string; markdown: string; footer: string } {
  const summary = summarize(incident.findings);
  const describe = occasion.update === "resolved" ? describeRecovery : describeOpen;
  const watchers = summary.findings.map(({ agent, host }) =>
    occasion.namesHosts && host !== "all" ? `${agent} on ${host}` : agent,
  );

  return {
    title: titleOf(incident, summary, occasion),
    markdown: paragraphs(...describe(incident, summary, occasion)),
    footer: `Seen by ${inlineText(listed([...new Set(watchers)], MAX_NAMED_ROUTES))}. More: \`watchd incidents ${incident.id}\``,
  };
}
