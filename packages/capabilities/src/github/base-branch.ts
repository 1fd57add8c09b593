import { isUtf8 } from "node:buffer";
import { CapabilityError } from "../capability-error.js";
import { type GitHub, statusOf } from "./client.js";
import { MAX_CONTENT_BYTES } from "./proposal.js";

export type FileMode = "100644" | "100755";

export interface BaseFile {
  sha: string;
  mode: FileMode;
  text: string;
}

/** A branch at one commit, however it moves meanwhile. */
export interface BaseBranch {
  name: string;
  commitSha: string;
  treeSha: string;
  /** Undefined where a new file could be made. */
  readFile(path: string): Promise<BaseFile | undefined>;
}

type Tree = Awaited<ReturnType<GitHub["rest"]["git"]["getTree"]>>["data"];

async function headOf({ rest, repo }: GitHub, branch: string): Promise<string> {
  try {
    return (await rest.git.getRef({ ...repo, ref: `heads/${branch}` })).data.object.sha;
  } catch (error) {
    throw statusOf(error) === 404
      ? new CapabilityError(
          "not_found",
          `there is no branch ${branch}. Leave base out to use the default.`,
        )
      : error;
  }
}

export async function readBaseBranch(github: GitHub, wanted?: string): Promise<BaseBranch> {
  const { rest, repo } = github;

  // Asked first in any case, so that a later 404 can only mean the branch.
  const { default_branch: defaultBranch } = (await rest.repos.get(repo)).data;
  const name = wanted ?? defaultBranch;
  const commitSha = await headOf(github, name);
  const treeSha = (await rest.git.getCommit({ ...repo, commit_sha: commitSha })).data.tree.sha;
  const trees = new Map<string, Tree>();

  /** Goes folder by folder, since a recursive listing of a large repository is cut short. */
  async function findEntry(
    sha: string,
    [first, ...below]: string[],
  ): Promise<Tree["tree"][0] | undefined> {
    const tree = trees.get(sha) ?? (await rest.git.getTree({ ...repo, tree_sha: sha })).data;
    const entry = tree.tree.find(({ path }) => path === first);

    trees.set(sha, tree);

    if (!entry && tree.truncated) {
      throw new CapabilityError("too_large", `the folder around ${first} is too large to list.`);
    }

    if (!entry || below.length === 0) {
      return entry;
    }

    if (entry.type !== "tree") {
      throw new CapabilityError(
        "denied",
        `${first} is not a plain folder on ${name}. Give the real path.`,
      );
    }

    return findEntry(entry.sha, below);
  }

  async function readFile(path: string): Promise<BaseFile | undefined> {
    const entry = await findEntry(treeSha, path.split("/"));

    if (!entry) {
      return undefined;
    }

    const { sha, mode, size = 0 } = entry;

    if (mode !== "100644" && mode !== "100755") {
      throw new CapabilityError(
        "denied",
        `${path} is a folder, symlink or submodule. Name a plain file.`,
      );
    }

    if (size > MAX_CONTENT_BYTES) {
      throw new CapabilityError("too_large", `${path} is over 1 MB. Describe the change instead.`);
    }

    const { content } = (await rest.git.getBlob({ ...repo, file_sha: sha })).data;
    const bytes = Buffer.from(content, "base64");

    if (!isUtf8(bytes)) {
      throw new CapabilityError(
        "denied",
        `${path} is not UTF-8 text. Describe the change instead.`,
      );
    }

    return { sha, mode, text: bytes.toString() };
  }

  return { name, commitSha, treeSha, readFile };
}
