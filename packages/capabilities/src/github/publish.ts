import { CapabilityError } from "../capability-error.js";
import type { ChangeSet } from "./change-set.js";
import { type GitHub, statusOf } from "./client.js";
import type { Proposal } from "./proposal.js";

const PAGE_SIZE = 100;
const MAX_PAGES = 20;
const MAX_BRANCHES_PER_FIX = 10;

export interface PullRequest {
  number: number;
  url: string;
}

export async function findOpenPullRequest(
  { rest, repo }: GitHub,
  { base, branch }: ChangeSet,
): Promise<PullRequest | undefined> {
  for (let page = 1; page <= MAX_PAGES; page += 1) {
    const query = { ...repo, state: "open", base: base.name, per_page: PAGE_SIZE, page } as const;
    const { data, headers } = await rest.pulls.list(query);

    // Anyone can give a fork's branch the same name.
    const found = data.find(
      (pull) => pull.head.ref.startsWith(branch) && pull.head.repo?.id === pull.base?.repo?.id,
    );

    if (found) {
      return { number: found.number, url: found.html_url };
    }

    if (!headers.link?.includes('rel="next"')) {
      break;
    }
  }

  return undefined;
}

/** Whether an attempt that was cut short left exactly this commit on the branch. */
async function holdsSameCommit(
  { rest, repo }: GitHub,
  branch: string,
  { treeSha, parentSha }: { treeSha: string; parentSha: string },
): Promise<boolean> {
  const { object } = (await rest.git.getRef({ ...repo, ref: `heads/${branch}` })).data;
  const { tree, parents } = (await rest.git.getCommit({ ...repo, commit_sha: object.sha })).data;

  return tree.sha === treeSha && parents[0]?.sha === parentSha;
}

/** Makes one commit on a branch of its own. No branch that exists is ever moved. */
async function pushBranch(github: GitHub, message: string, changeSet: ChangeSet): Promise<string> {
  const { rest, repo } = github;
  const { base, changes, branch } = changeSet;

  const { data: tree } = await rest.git.createTree({
    ...repo,
    base_tree: base.treeSha,
    tree: changes.map(({ path, before, text }) => ({
      path,
      type: "blob",
      mode: before?.mode ?? "100644",
      content: text,
    })),
  });

  const parents = [base.commitSha];
  const { data: commit } = await rest.git.createCommit({
    ...repo,
    message,
    tree: tree.sha,
    parents,
  });

  for (let attempt = 1; attempt <= MAX_BRANCHES_PER_FIX; attempt += 1) {
    const name = attempt === 1 ? branch : `${branch}-${attempt}`;

    try {
      await rest.git.createRef({ ...repo, ref: `refs/heads/${name}`, sha: commit.sha });

      return name;
    } catch (error) {
      if (statusOf(error) !== 422 || !/already exists/i.test((error as Error).message)) {
        throw error;
      }
    }

    if (await holdsSameCommit(github, name, { treeSha: tree.sha, parentSha: base.commitSha })) {
      return name;
    }
  }

  throw new CapabilityError(
    "denied",
    `this fix was proposed ${MAX_BRANCHES_PER_FIX} times before. Do not propose it again.`,
  );
}

export async function publish(
  github: GitHub,
  { title, body }: Proposal,
  changeSet: ChangeSet,
): Promise<PullRequest & { isNew: boolean }> {
  const open = await findOpenPullRequest(github, changeSet);

  if (open) {
    return { ...open, isNew: false };
  }

  const head = await pushBranch(github, title, changeSet);
  const base = changeSet.base.name;

  try {
    const { data } = await github.rest.pulls.create({ ...github.repo, title, body, head, base });

    return { number: data.number, url: data.html_url, isNew: true };
  } catch (error) {
    // Another host may have proposed the same fix a moment ago.
    const rival = statusOf(error) === 422 && (await findOpenPullRequest(github, changeSet));

    if (!rival) {
      throw error;
    }

    return { ...rival, isNew: false };
  }
}
