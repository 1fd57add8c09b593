import { CapabilityError } from "../capability-error.js";
import type { Repository } from "./repository.js";

/** No leading dash, which git takes for an option, and no `:`, which names a file's content. */
const REVISION = /^[\p{L}\p{N}_@][\p{L}\p{N}_@./+~^-]{0,200}$/u;

const SHORTEST_HASH = 4;

export interface Range {
  from: string;
  to: string;
}

async function requireCommit(repository: Repository, revision: string): Promise<string> {
  const commit = REVISION.test(revision) && (await repository.findCommit(revision));

  if (!commit) {
    throw new CapabilityError(
      "not_found",
      `there is no commit ${revision}. Give a hash from git_changes, a range a..b, or a number of latest commits.`,
    );
  }

  return commit;
}

/** Goes back `count` commits, or to the empty tree if the history is shorter. */
async function ancestorOf(repository: Repository, commit: string, count: number): Promise<string> {
  const ancestor = await repository.findCommit(`${commit}~${count}`);

  return ancestor ?? (await repository.read(["hash-object", "-t", "tree", "/dev/null"])).trim();
}

/** Digits are a count, unless there are enough of them for a hash and one begins with them. */
async function countOrRevision(
  repository: Repository,
  given: string | number,
): Promise<string | number> {
  if (typeof given === "number" || !/^[1-9]\d{0,3}$/.test(given)) {
    return given;
  }

  return given.length === SHORTEST_HASH && (await repository.findCommit(given))
    ? given
    : Number(given);
}

/** Takes one commit, `a..b`, `a...b` or a number of latest commits. */
export async function resolveRange(repository: Repository, given: string | number): Promise<Range> {
  const asked = await countOrRevision(repository, given);

  if (typeof asked === "number" || !asked.includes("..")) {
    const isCount = typeof asked === "number";
    const to = await requireCommit(repository, isCount ? "HEAD" : asked);

    return { from: await ancestorOf(repository, to, isCount ? asked : 1), to };
  }

  const [, left, dots, right] = /^(.*?)(\.{2,3})(.*)$/s.exec(asked) ?? [];
  const from = await requireCommit(repository, left || "HEAD");
  const to = await requireCommit(repository, right || "HEAD");

  return { from: dots === "..." ? await repository.findMergeBase(from, to) : from, to };
}
