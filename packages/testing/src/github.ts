import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Commit, Tree, TreeFile } from "./git-objects.js";
import { type FakePullRequest, Refusal, Repository, ROUTES } from "./github-routes.js";
import { serveOnLoopback } from "./loopback.js";

/** The prefix of GitHub Enterprise, so that every test shows that it is kept. */
const API_PREFIX = "/api/v3";
const REPO = "acme/shop";
const TOKEN = "walnut-heron-5582";
const DEFAULT_BRANCH = "main";

type Files = Record<string, string | TreeFile>;

interface Fault {
  /** Matched against `METHOD /path`. Default: any request. */
  on?: RegExp;
  status: number;
  message?: string;
  headers?: Record<string, string>;
}

export interface FakeGitHub {
  /** As `createCapabilities` takes them. */
  options: { token: string; repo: string; apiUrl: string };
  /** Each as `METHOD /path`, below the repository. */
  requests: string[];
  /** Set a `state` here to merge or close one. */
  pulls: FakePullRequest[];
  branches: ReadonlyMap<string, string>;
  headOf(branch: string): Commit | undefined;
  filesOn(branch: string): Tree;
  /** Commits as a person would. A new branch starts from the default one. */
  commit(files: Files, branch?: string): void;
  /** Fails the next request that matches. */
  failOnce(fault: Fault): void;
}

/**
 * A strict GitHub with one repository, closed when the current test ends. Without files the
 * repository is empty. It echoes a wrong token, as a careless proxy might.
 */
export async function startFakeGitHub(files?: Files): Promise<FakeGitHub> {
  const repository = new Repository(REPO, DEFAULT_BRANCH);
  const { objects, branches, pulls } = repository;
  const requests: string[] = [];
  const faults: Fault[] = [];

  function commit(changed: Files, branch = DEFAULT_BRANCH): void {
    const parent = branches.get(branch) ?? branches.get(DEFAULT_BRANCH);
    const entries = Object.entries(changed).map(([path, file]) => [
      path,
      typeof file === "string" ? { content: file, mode: "100644" } : file,
    ]);
    const tree = objects.addTree({ ...objects.filesAt(parent), ...Object.fromEntries(entries) });

    branches.set(
      branch,
      objects.addCommit({ message: "Change", tree, parents: parent ? [parent] : [] }),
    );
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { method, headers } = request;
    const url = new URL(request.url ?? "", server.url);
    const body = await text(request);
    const line = `${method} ${decodeURIComponent(url.pathname).replace(`${API_PREFIX}/repos/${REPO}`, "")}`;
    const fault = faults.find(({ on }) => on?.test(line) ?? true);

    requests.push(line);

    if (fault) {
      faults.splice(faults.indexOf(fault), 1);
      response.setHeaders(new Headers(fault.headers));

      throw new Refusal(fault.status, fault.message ?? "Server Error");
    }

    if (![`token ${TOKEN}`, `Bearer ${TOKEN}`].includes(headers.authorization ?? "")) {
      throw new Refusal(401, `Bad credentials (${headers.authorization?.split(" ")[1]})`);
    }

    for (const [pattern, route] of Object.entries(ROUTES)) {
      const [whole, id = ""] = new RegExp(`^${pattern}$`).exec(line) ?? [];

      if (whole) {
        const setLink = (link: string): unknown => response.setHeader("link", link);

        response.statusCode = method === "POST" ? 201 : 200;

        return route({ repository, id, url, body: body && JSON.parse(body), setLink });
      }
    }

    throw new Refusal(404, "Not Found");
  }

  const server = await serveOnLoopback(async (request, response) => {
    const json = await answer(request, response).catch((error) => {
      response.statusCode = error instanceof Refusal ? error.status : 422;

      return { message: error.message };
    });

    response.setHeader("content-type", "application/json; charset=utf-8");
    response.end(JSON.stringify(json));
  });

  onTestFinished(() => server.close());

  if (files) {
    commit(files);
  }

  return {
    options: { token: TOKEN, repo: REPO, apiUrl: server.url + API_PREFIX },
    requests,
    pulls,
    branches,
    headOf: (branch) => objects.commits.get(branches.get(branch) ?? ""),
    filesOn: (branch) => objects.filesAt(branches.get(branch)),
    commit,
    failOnce: (fault) => void faults.push(fault),
  };
}
