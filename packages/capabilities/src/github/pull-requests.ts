import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { lookAt } from "../file-errors.js";
import type { GitHubOptions, Surroundings } from "../options.js";
import { createMask } from "../secrets/mask.js";
import { maskData, withSecrets } from "../secrets/masking.js";
import { type GitHub, withGitHub } from "./client.js";
import { checkProposal, proposalSchema } from "./proposal.js";
import { findOpenPullRequest, publish } from "./publish.js";

const STATE_TIMEOUT_MS = 30_000;

type PullRequestState = "open" | "merged" | "closed";

type Connect = <Result>(
  signal: AbortSignal,
  work: (github: GitHub) => Promise<Result>,
) => Promise<Result>;

function stateOf(pull: { state: string; merged_at: string | null }): PullRequestState {
  if (pull.state === "open") {
    return "open";
  }

  return pull.merged_at ? "merged" : "closed";
}

/** What became of a pull request. Throws a `CapabilityError` when GitHub does not say. */
export function readPullRequestState(
  github: GitHubOptions,
  number: number,
): Promise<PullRequestState> {
  const options = { mask: createMask({ secrets: [github.token] }), timeoutMs: STATE_TIMEOUT_MS };

  return withGitHub(github, options, async ({ rest, repo }) =>
    stateOf((await rest.pulls.get({ ...repo, pull_number: number })).data),
  );
}

function createOpenPr(surroundings: Surroundings, connect: Connect): Capability {
  const { mask } = surroundings;

  return defineCapability({
    name: "open_pr",
    description:
      "Propose a small fix; returns the PR's URL. files: list of {path, find, replace} or {path, content}",
    args: proposalSchema,
    effect: "act",

    async handler(args, { signal }) {
      const proposal = checkProposal(args, surroundings);
      const { workOutChanges } = await import("./change-set.js");

      const { number, url, isNew } = await connect(signal, async (github) =>
        publish(github, proposal, await workOutChanges(github, proposal, mask)),
      );

      if (isNew) {
        surroundings.github?.onOpened?.({ number, url: mask.apply(url) });
      }

      return mask.apply(url);
    },

    async preview(args, { signal }) {
      const proposal = checkProposal(args, surroundings);
      const { digest, formatChange, workOutChanges } = await import("./change-set.js");

      return connect(signal, async (github) => {
        const changeSet = await workOutChanges(github, proposal, mask);
        const open = await findOpenPullRequest(github, changeSet);
        const { base, branch, changes } = changeSet;
        const repo = `${github.repo.owner}/${github.repo.repo}`;

        const text = [
          `Open a pull request in ${repo}: one commit on ${branch}, into ${base.name}.`,
          ...(open
            ? [`While ${mask.apply(open.url)} is open with the same fix, none is added.`]
            : []),
          `Title: ${proposal.title}`,
          "",
          // Marked, so that a body cannot pass for a part of the diff.
          ...proposal.body.split(/\r\n?|\n/).map((line) => `> ${line}`),
          "",
          changes.map(formatChange).join(""),
        ].join("\n");

        // Other commits to the base leave an approval good, unless they touch these files.
        const targets = changes.map(({ path, before }) => [path, before?.sha, before?.mode]);

        return { format: "diff", text, fingerprint: digest([repo, base.name, targets]) };
      });
    },
  });
}

function createListPr({ mask }: Surroundings, connect: Connect): Capability {
  return defineCapability({
    name: "list_pr",
    description:
      "Pull requests, newest first: list of {number, title, state, url}. state: open|closed|all",
    args: z.object({
      state: z.enum(["open", "closed", "all"]).default("open"),
      limit: z.int().min(1).max(50).default(20),
    }),
    effect: "read",
    handler: ({ state, limit }, context) =>
      lookAt("github", context, () =>
        connect(context.signal, async ({ rest, repo }) => {
          const { data } = await rest.pulls.list({ ...repo, state, per_page: limit });

          const pulls = data.map((pull) => ({
            number: pull.number,
            title: pull.title,
            state: stateOf(pull),
            url: pull.html_url,
            author: pull.user?.login,
            head: pull.head?.ref,
            base: pull.base?.ref,
            created_at: pull.created_at,
          }));

          return maskData(pulls, mask);
        }),
      ),
  });
}

/** Empty unless both the token and the repository are set. */
export function createPullRequestCapabilities(surroundings: Surroundings): Capability[] {
  const { github, limits } = surroundings;

  if (!github?.token || !github.repo) {
    return [];
  }

  const mask = withSecrets(surroundings.mask, { secrets: [github.token] });

  const connect: Connect = (signal, work) =>
    withGitHub(github, { mask, signal, timeoutMs: limits.webTimeoutMs }, work);

  return [createOpenPr, createListPr].map((create) => create({ ...surroundings, mask }, connect));
}
