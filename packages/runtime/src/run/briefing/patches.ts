import { isCode } from "@watch/checks";
import { summarize } from "../../records/incidents/summary.js";
import { recentlyDeployed } from "../../records/timeline.js";
import { DAY_MS } from "../../util/clock.js";
import type { Section } from "./layout.js";
import { isAbsence, linesOf, type Subject } from "./subject.js";

const MAX_COMMITS = 50;
const MAX_FILES = 60;
const MAX_FILES_NAMED = 4;

/** Long, and written by a program. */
const GENERATED = /(\.lock|-lock\.\w+|\.min\.\w+|\.map|go\.sum)$|(^|\/)(dist|build|vendor)\//;

interface Commit {
  hash: string;
  date: string;
  subject: string;
  files: { path: string }[];
}

interface Diff {
  files: { path: string; status: string; patch: string }[];
  total: number;
}

export function describeSuspects({ incidents }: Subject): Section[] {
  const suspects = incidents.flatMap(({ findings }) => summarize(findings).suspects ?? []);

  return [
    {
      heading: "Suspect commits, the likeliest first:",
      source: "git",
      items: suspects.flatMap(({ commit, subject, reason, patch }) => [
        `${commit} "${subject}". ${reason}`,
        ...linesOf(patch),
      ]),
      more: "See watch.git_diff(hash).",
      weight: 2,
    },
  ];
}

/** The commit before the last day's. The oldest of all is left out, since it writes every line. */
async function baseOfLastDay(
  commits: readonly Commit[],
  { tables, incidents, until }: Subject,
): Promise<string | undefined> {
  const at = incidents[0]?.startedAt ?? until;
  const deployed = await recentlyDeployed(tables, at);
  const oldest = commits.findLastIndex(
    ({ hash, date }) => deployed.has(hash) || Date.parse(date) > at - DAY_MS,
  );

  return commits[Math.min(oldest + 1, commits.length - 1)]?.hash;
}

/** Where the patches may start, the best first: a forced push can remove what ran before a deploy. */
async function basesOf(commits: readonly Commit[], subject: Subject): Promise<string[]> {
  const { leads, incidents, run } = subject;
  const unreviewed = leads.flatMap((lead) => (lead.kind === "deploy" ? lead.previous : []));
  const lastDay = await baseOfLastDay(commits, subject);
  const ageOf = (base: string): number =>
    commits.findIndex(({ hash }) => hash === base) + 1 || MAX_COMMITS + 1;

  if (lastDay && (incidents.length > 0 || !run.kind.isUnattended)) {
    return [...unreviewed, lastDay].sort((left, right) => ageOf(right) - ageOf(left));
  }

  return lastDay && unreviewed.length > 0 ? [...unreviewed, lastDay] : [];
}

function describeCommit({ hash, date, subject, files }: Commit, { timeOf }: Subject): string {
  const named = files.slice(0, MAX_FILES_NAMED).map(({ path }) => path);
  const paths = [...named, ...(files.length > named.length ? ["…"] : [])].join(", ");

  return `${hash.slice(0, 7)} ${timeOf(Date.parse(date))} ${subject}${paths && ` (${paths})`}`;
}

/** The shortest patches go first, so that as many files as possible are shown whole. */
function patchLinesOf({ files, total }: Diff): string[] {
  const isShown = ({ path }: Diff["files"][number]): boolean =>
    isCode(path) && !GENERATED.test(path);
  const code = files.filter(isShown).sort((left, right) => left.patch.length - right.patch.length);
  const others = files.filter((file) => !isShown(file)).map(({ path }) => path);

  return [
    ...linesOf(others.length > 0 ? `Not shown, as no source code: ${others.join(", ")}` : ""),
    ...(total > files.length ? [`Not shown: ${total - files.length} further files`] : []),
    ...code.flatMap(({ path, status, patch }) => [`--- ${path} (${status})`, ...linesOf(patch)]),
  ];
}

async function diffSince(base: string, commits: Commit[], subject: Subject): Promise<Section[]> {
  const range = `${base}..HEAD`;
  const position = commits.findIndex(({ hash }) => hash === base);
  const diff =
    position === 0
      ? undefined
      : await subject.read<Diff>("git_diff", { commit: range, per_page: MAX_FILES });

  // After a rollback, none of the commits is new.
  const listed = commits.slice(0, position < 0 ? 1 : position);

  return [
    {
      heading: "Latest commits, newest first:",
      source: "git",
      items: listed.map((commit) => describeCommit(commit, subject)),
      noun: "commit",
    },
    {
      heading: `All that changed in ${range}:`,
      source: "git",
      items: diff ? patchLinesOf(diff) : [],
      more: `Read them with watch.git_diff('${range}', {path=…}).`,
      weight: subject.incidents.length > 0 ? 1 : 4,
    },
  ];
}

/** All patches since the model last looked. An incident or an owner's request adds the last day's. */
export async function describePatches(subject: Subject): Promise<Section[]> {
  const orNothing = (error: unknown): undefined => {
    if (!isAbsence(error)) {
      throw error;
    }
  };

  const { commits = [] } =
    (await subject
      .read<{ commits: Commit[] }>("git_changes", { commits: MAX_COMMITS })
      .catch(orNothing)) ?? {};

  for (const base of await basesOf(commits, subject)) {
    const sections = await diffSince(base, commits, subject).catch(orNothing);

    if (sections) {
      return sections;
    }
  }

  return [];
}
