import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { lookAt } from "../file-errors.js";
import type { Mask } from "../secrets/mask.js";
import type { Workspace } from "../workspace.js";
import { LISTING_FLAGS, maskNames, selectVisible, takeChanges } from "./changed-files.js";
import { openRepository, type Repository } from "./repository.js";

const MAX_COMMITS = 200;
const MAX_FILES_PER_COMMIT = 50;
const MAX_SUBJECT_LENGTH = 200;

async function listCommits(repository: Repository, count: number, mask: Mask): Promise<object[]> {
  if (!(await repository.findCommit("HEAD"))) {
    return [];
  }

  const listing = await repository.read([
    ...["log", ...LISTING_FLAGS, "--numstat", "--find-renames", "--no-notes", `-${count}`],
    ...["--format=%h%x00%an%x00%cI%x00%s", "HEAD", ...repository.applicationOnly],
  ]);

  const fields = listing.split("\0").reverse();
  const take = (): string => fields.pop() ?? "";
  const commits = [];

  while (fields.length > 1) {
    const [hash, author, date, subject] = [take(), take(), take(), take()];
    const { visible, hidden } = selectVisible(takeChanges(fields), repository);

    commits.push({
      hash: hash.slice(0, 12),
      author: mask.apply(author),
      date,
      subject: mask.apply(subject).slice(0, MAX_SUBJECT_LENGTH),
      files: visible.slice(0, MAX_FILES_PER_COMMIT).map(({ shown }) => maskNames(shown, mask)),
      files_changed: visible.length + hidden,
    });
  }

  return commits;
}

export function createGitChanges(workspace: Workspace): Capability {
  return defineCapability({
    name: "git_changes",
    description:
      "Latest commits (default 10), newest first. Returns {commits={{hash, author, date, subject, files={{path, added, removed}}}}}.",
    effect: "read",
    args: z.object({ commits: z.int().min(1).max(MAX_COMMITS).default(10) }),

    handler: ({ commits }, context) =>
      lookAt("git", context, async () => {
        const repository = await openRepository(workspace, context.signal);

        return { commits: await listCommits(repository, commits, workspace.mask) };
      }),
  });
}
