import { z } from "zod";
import { GitObjects, type Tree } from "./git-objects.js";

const REPOSITORY_ID = 1;

export interface FakePullRequest {
  number: number;
  title: string;
  body: string;
  head: string;
  base: string;
  state: "open" | "merged" | "closed";
  isFromFork?: boolean;
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export class Repository {
  readonly objects = new GitObjects();
  /** The commit of each branch. */
  readonly branches = new Map<string, string>();
  readonly pulls: FakePullRequest[] = [];

  constructor(
    readonly name: string,
    readonly defaultBranch: string,
  ) {}
}

interface Call {
  repository: Repository;
  /** What the route's pattern captured. */
  id: string;
  url: URL;
  body: unknown;
  setLink(link: string): void;
}

function found<Value>(value: Value | undefined, status = 404): Value {
  if (value === undefined) {
    throw new Refusal(status, status === 404 ? "Not Found" : "Validation Failed");
  }

  return value;
}

function showPull({ name }: Repository, pull: FakePullRequest): object {
  const { number, title, body, state } = pull;

  return {
    number,
    title,
    body,
    state: state === "open" ? "open" : "closed",
    merged_at: state === "merged" ? "2026-01-02T00:00:00Z" : null,
    created_at: "2026-01-01T00:00:00Z",
    html_url: `https://github.test/${name}/pull/${number}`,
    user: { login: "watch-bot" },
    head: { ref: pull.head, repo: { id: pull.isFromFork ? REPOSITORY_ID + 1 : REPOSITORY_ID } },
    base: { ref: pull.base, repo: { id: REPOSITORY_ID } },
  };
}

const treeSchema = z.strictObject({
  base_tree: z.string().optional(),
  tree: z.array(
    z.strictObject({
      path: z.string().regex(/^(?!(.*\/)?(\.{0,2}|\.git)(\/|$))/),
      mode: z.enum(["100644", "100755", "120000"]),
      type: z.literal("blob"),
      content: z.string(),
    }),
  ),
});

const commitSchema = z.strictObject({
  message: z.string().min(1),
  tree: z.string(),
  parents: z.array(z.string()).default([]),
});

const refSchema = z.strictObject({ ref: z.string().startsWith("refs/heads/"), sha: z.string() });

const pullSchema = z.strictObject({
  title: z.string().min(1).max(256),
  body: z.string().max(65_536).default(""),
  head: z.string(),
  base: z.string(),
});

/** Below `/repos/{owner}/{name}`. There is no route that moves a branch or merges. */
export const ROUTES: Record<string, (call: Call) => unknown> = {
  "GET ": ({ repository }) => ({ id: REPOSITORY_ID, default_branch: repository.defaultBranch }),

  "GET /git/ref/heads/(.+)": ({ repository: { branches }, id }) => {
    if (branches.size === 0) {
      throw new Refusal(409, "Git Repository is empty.");
    }

    return { ref: `refs/heads/${id}`, object: { type: "commit", sha: found(branches.get(id)) } };
  },

  "GET /git/commits/(\\w+)": ({ repository: { objects }, id }) => {
    const { message, tree, parents } = found(objects.commits.get(id));

    return { sha: id, message, tree: { sha: tree }, parents: parents.map((sha) => ({ sha })) };
  },

  "GET /git/trees/(\\w+)": ({ repository: { objects }, id }) => ({
    sha: id,
    tree: objects.list(found(objects.trees.get(id))),
    truncated: false,
  }),

  "GET /git/blobs/(\\w+)": ({ repository: { objects }, id }) => ({
    encoding: "base64",
    content: found(objects.blobs.get(id)).toString("base64").replace(/.{60}/g, "$&\n"),
  }),

  "POST /git/trees": ({ repository: { objects }, body }) => {
    const { base_tree: baseSha, tree } = treeSchema.parse(body);
    const base: Tree = baseSha ? found(objects.trees.get(baseSha), 422) : {};
    const given = tree.map(({ path, content, mode }) => [path, { content, mode }]);

    return { sha: objects.addTree({ ...base, ...Object.fromEntries(given) }) };
  },

  "POST /git/commits": ({ repository: { objects }, body }) => {
    const commit = commitSchema.parse(body);

    found(objects.trees.get(commit.tree), 422);

    for (const parent of commit.parents) {
      found(objects.commits.get(parent), 422);
    }

    return { sha: objects.addCommit(commit) };
  },

  "POST /git/refs": ({ repository: { objects, branches }, body }) => {
    const { ref, sha } = refSchema.parse(body);
    const branch = ref.slice("refs/heads/".length);

    if (branches.has(branch)) {
      throw new Refusal(422, "Reference already exists");
    }

    found(objects.commits.get(sha), 422);
    branches.set(branch, sha);

    return { ref, object: { type: "commit", sha } };
  },

  "POST /pulls": ({ repository, body }) => {
    const { branches, pulls } = repository;
    const wanted = pullSchema.parse(body);

    if (found(branches.get(wanted.head), 422) === found(branches.get(wanted.base), 422)) {
      throw new Refusal(422, `No commits between ${wanted.base} and ${wanted.head}`);
    }

    if (
      pulls.some(
        ({ head, state, isFromFork }) => head === wanted.head && state === "open" && !isFromFork,
      )
    ) {
      throw new Refusal(422, `A pull request already exists for ${wanted.head}.`);
    }

    const pull: FakePullRequest = { ...wanted, number: pulls.length + 1, state: "open" };

    pulls.push(pull);

    return showPull(repository, pull);
  },

  "GET /pulls": ({ repository, url, setLink }) => {
    const {
      state = "open",
      base,
      page = "1",
      per_page = "30",
    } = Object.fromEntries(url.searchParams);
    const size = Math.min(Number(per_page), 100);
    const end = Number(page) * size;

    const pulls = repository.pulls
      .filter((pull) => state === "all" || (pull.state === "open") === (state === "open"))
      .filter((pull) => !base || pull.base === base)
      .reverse();

    if (end < pulls.length) {
      url.searchParams.set("page", String(Number(page) + 1));
      setLink(`<${url}>; rel="next"`);
    }

    return pulls.slice(end - size, end).map((pull) => showPull(repository, pull));
  },

  "GET /pulls/(\\d+)": ({ repository, id }) =>
    showPull(repository, found(repository.pulls[Number(id) - 1])),
};
