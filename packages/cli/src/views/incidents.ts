import type { Incident, IncidentDetail } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";
import { describeFindings } from "./findings.js";
import { dotted, lines, paragraphs, plural, relativeTime, severityLabel, span } from "./format.js";

const MAX_NAMED_ROUTES = 5;

function stateOf(incident: Incident): string {
  const {
    started_at: startedAt,
    ended_at: endedAt,
    recovering_since: recoveringSince,
    snoozed_until: snoozedUntil,
  } = incident;

  return dotted(
    `began ${relativeTime(startedAt)}`,
    endedAt && `resolved after ${span(Date.parse(endedAt) - Date.parse(startedAt))}`,
    recoveringSince && `last seen ${relativeTime(recoveringSince)}`,
    incident.acked_at && "acknowledged",
    snoozedUntil && `snoozed, back ${relativeTime(snoozedUntil)}`,
    !incident.announced && "no page",
  );
}

export function describeIncidents(incidents: readonly Incident[], screen: Screen): string {
  const described = incidents.map((incident) => {
    const { id, title, severity, state, findings } = incident;
    const facts = dotted(`incident ${id}`, stateOf(incident), plural(findings.length, "finding"));

    return screen.wrap(
      lines(title, screen.color.dim(facts)),
      `${severityLabel(severity, state === "open", screen)}  `,
    );
  });

  return paragraphs(...described);
}

function describeImpact({ impact: { routes, share } }: Incident): string {
  const more = routes.length - MAX_NAMED_ROUTES;

  return dotted(
    share !== null && `${Math.round(share * 100) || "under 1"}% of requests`,
    routes.slice(0, MAX_NAMED_ROUTES).join(", "),
    more > 0 && `${more} more`,
  );
}

function describeSuspects(
  { suspects }: IncidentDetail,
  screen: Screen,
  withPatches: boolean,
): string {
  const described = suspects.map(({ commit, subject, reason, patch }) =>
    lines(
      screen.wrap(lines(subject, reason), `${commit}  `),
      withPatches && screen.quote(patch.trimEnd(), "  "),
    ),
  );

  return described.length > 0
    ? lines(...described, !withPatches && screen.color.dim("-v adds the patches."))
    : "Nothing points to a commit.";
}

function describeTimeline({ timeline }: IncidentDetail, screen: Screen, timeZone: string): string {
  const format = new Intl.DateTimeFormat("sv-SE", {
    timeZone,
    dateStyle: "short",
    timeStyle: "medium",
  });
  const hasManyHosts = new Set(timeline.flatMap(({ host }) => host ?? [])).size > 1;

  return lines(
    ...timeline.map(({ at, host, text }) =>
      screen.wrap(
        dotted(text, hasManyHosts && host),
        `${screen.color.dim(format.format(new Date(at)))}  `,
      ),
    ),
  );
}

export function describeIncident(
  incident: IncidentDetail,
  screen: Screen,
  { timezone, isVerbose = false }: { timezone: string; isVerbose?: boolean },
): string {
  const { place, regression_of: regressionOf, explanation, evidence, findings, cause } = incident;
  const section = (heading: string, body: string | null | false): string | null | false =>
    body && lines(screen.color.bold(heading), body);
  const impact = describeImpact(incident);

  return paragraphs(
    describeIncidents([incident], screen),
    lines(
      impact && screen.wrap(impact, "Impact: "),
      place && `Place:  ${place}`,
      regressionOf && `A regression of incident ${regressionOf}.`,
    ),
    section(
      "Suspects",
      cause !== "separate" && cause !== "security" && describeSuspects(incident, screen, isVerbose),
    ),
    section("Explanation", explanation && screen.markdown(explanation)),
    section(`Timeline (${timezone})`, describeTimeline(incident, screen, timezone)),
    section("Findings", describeFindings(findings, screen, isVerbose)),
    section("Evidence", evidence && screen.quote(evidence.trimEnd())),
  );
}
