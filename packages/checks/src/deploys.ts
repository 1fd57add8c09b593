import { z } from "zod";
import { type CheckContext, defineCheck, type Gap } from "./check.js";
import { isCode } from "./code-paths.js";
import type { Lead, TimelineEvent } from "./sighting.js";
import { counted, quoted, reasonOf } from "./text.js";

const MAX_COMMITS = 20;
const MAX_COMMITS_SHOWN = 5;

interface Commit {
  hash: string;
  date: string;
  subject: string;
  files?: { path: string }[];
  files_changed?: number;
}

const stateSchema = z.object({
  commit: z.string().optional(),
  committedAt: z.number().optional(),
  appFolder: z.string().optional(),
  lookedAt: z.number().optional(),
});

type Context = CheckContext<z.infer<typeof stateSchema>>;

/** Newest first. An application need not be a repository, and a release folder seldom is. */
async function readCommits({ call }: Context): Promise<{ commits: Commit[]; gaps?: Gap[] }> {
  try {
    return await call("git_changes", { commits: MAX_COMMITS });
  } catch (error) {
    const kind = (error as { code?: string }).code === "unreadable" ? "failed" : "skipped";

    return { commits: [], gaps: [{ kind, subject: "Commits", reason: reasonOf(error) }] };
  }
}

/** After a rollback or a very large deploy, the last HEAD is not among them. Only the new one counts. */
function commitsSince(commits: readonly Commit[], lastHead: string | undefined): Commit[] {
  const position = commits.findIndex(({ hash }) => hash === lastHead);

  return lastHead ? commits.slice(0, position < 0 ? 1 : position) : [];
}

function deployOf(
  { state, settings, now }: Context,
  fresh: Commit[],
  isKnown: boolean,
): TimelineEvent | undefined {
  const [head] = fresh;

  if (!head) {
    const hasMoved =
      state?.appFolder && settings.appFolder && state.appFolder !== settings.appFolder;

    return hasMoved ? { kind: "deploy", title: `Deployed ${settings.appFolder}` } : undefined;
  }

  // The earliest that it can have been, so that it comes before any error that it caused.
  const committedAt = Date.parse(head.date);
  const at = Math.min(now, Math.max(committedAt, state?.lookedAt ?? now));

  // An old commit that is HEAD again has changed nothing just now.
  if (!isKnown && committedAt < (state?.committedAt ?? 0)) {
    return { kind: "deploy", title: `Rolled back to ${head.hash}: ${head.subject}`, at };
  }

  const others = fresh.length > 1 ? ` (and ${counted(fresh.length - 1, "earlier commit")})` : "";

  return {
    kind: "deploy",
    title: `Deployed ${head.hash}: ${head.subject}${others}`,
    at,
    commits: fresh.map(({ hash }) => hash),
  };
}

/** A merge lists no files, and a very large commit not all of them. */
function mayChangeCode({ files = [], files_changed = 0 }: Commit): boolean {
  return (
    files.length === 0 || files.length < files_changed || files.some(({ path }) => isCode(path))
  );
}

function leadsOf({ state, now }: Context, fresh: Commit[], isKnown: boolean): Lead[] {
  const previous = state?.commit;

  return previous && fresh.length > 0 && (!isKnown || fresh.some(mayChangeCode))
    ? [{ kind: "deploy", previous, at: state.lookedAt ?? now }]
    : [];
}

function describe(commits: readonly Commit[], fresh: readonly Commit[]): string {
  const lines = (fresh.length > 0 ? fresh : commits.slice(0, 1))
    .slice(0, MAX_COMMITS_SHOWN)
    .map(({ hash, date, subject }) => `\n  - ${hash} ${date.slice(0, 10)} ${quoted(subject)}`);

  const heading = fresh.length > 0 ? `${fresh.length} new since the last look` : "the latest";

  return `Commits: ${heading}${lines.join("")}`;
}

export const deploys = defineCheck({
  id: "deploys",
  declaration: {
    title: "Deploys",
    needs:
      "The application is a git repository, or its folder is a link that each release moves. " +
      "A deploy raises nothing: it goes on the timeline of any incident that follows it. " +
      "One that changes code wakes the agent's model, to review the patches.",
    raises: {},
  },
  state: stateSchema,

  async look(context) {
    const { state, settings, now } = context;
    const { commits, gaps } = await readCommits(context);
    const fresh = commitsSince(commits, state?.commit);
    const isKnown = commits.some(({ hash }) => hash === state?.commit);
    const deploy = deployOf(context, fresh, isKnown);

    return {
      gaps,
      events: deploy ? [deploy] : [],
      leads: leadsOf(context, fresh, isKnown),
      summary: commits.length > 0 ? describe(commits, fresh) : undefined,
      state: {
        commit: commits[0]?.hash ?? state?.commit,
        committedAt: commits[0] ? Date.parse(commits[0].date) : state?.committedAt,
        appFolder: settings.appFolder,
        lookedAt: now,
      },
    };
  },
});
