import { basename, dirname, join, relative } from "node:path";
import type { Obstacle, Proposal } from "../../contracts/discovery.js";
import { programOf } from "./host/processes.js";
import { isForbidden, isWithin, realPathOf } from "./host/reading.js";
import { accessRemedy, isInAnyGroup, joinGroupRemedy } from "./host/remedies.js";
import type { Site } from "./host/site.js";
import type { Survey } from "./survey.js";

const LOG_NAME = /(\.(log|out|err|jsonl)|[_-]log|\/(std(out|err)|nohup\.out))$|\/logs?\//;

/** Naming one of these as a root would open every other program's files. */
const SHARED_FOLDERS = /^(\/|\/tmp|\/var|\/var\/(log|tmp)|\/root|\/home\/[^/]+)$/;

type Lead = Proposal | Obstacle;

interface LogFile {
  path: string;
  why: string;
}

function writtenByApplication({ processes, units }: Survey): LogFile[] {
  return [
    ...processes.flatMap((one) => {
      // pm2 holds an app's logs open itself, and tells the app where they are.
      const { pm_out_log_path: out, pm_err_log_path: err } = one.env;

      return [...one.outputFiles, out ?? "", err ?? ""]
        .filter((path) => LOG_NAME.test(path))
        .map((path) => ({ path, why: `${programOf(one)} (pid ${one.pid}) writes it` }));
    }),
    ...units.flatMap(({ name, outputFiles }) =>
      outputFiles.map((path) => ({ path, why: `${name} writes it` })),
    ),
  ];
}

/** A catch-all that passes nothing on, such as a default page or a redirect, is no other application. */
function isApplication({ upstreams, roots }: Site): boolean {
  return upstreams.length > 0 || roots.some((root) => root !== "/var/www/html");
}

function leadsForFile({ path: spelled, why }: LogFile, root: string): Lead[] {
  const path = realPathOf(spelled);
  const folder = dirname(path);

  if (isForbidden(path)) {
    return [{ problem: `${path} cannot be read.`, remedy: accessRemedy(path) }];
  }

  if (isWithin(root, path)) {
    return [{ setting: "logs", value: relative(root, path), why }];
  }

  // In a folder named for the application, a periodic job's log lies beside the open ones.
  const isOwnFolder = basename(folder) === basename(root) && path.endsWith(".log");

  return [
    { setting: "logs", value: isOwnFolder ? join(folder, "*.log") : path, why },
    {
      setting: "extra_roots",
      value: SHARED_FOLDERS.test(folder) ? path : folder,
      why: "a log lies there, outside the application's folder",
    },
  ];
}

function leadsForSites({ sites, otherSites, root }: Survey): Lead[] {
  const shared = otherSites.filter(isApplication).flatMap(({ logs }) => logs);

  return sites.flatMap(({ server, logs }) =>
    logs.flatMap((path) =>
      shared.includes(path)
        ? {
            problem: `${path} also holds the requests of other sites, so it is left out.`,
            remedy: `Give this site a log of its own in ${server}'s settings, and discover again.`,
          }
        : leadsForFile({ path, why: `${server} logs this site there` }, root),
    ),
  );
}

/** A source that this user cannot read would only be a standing alert, so it is left out. */
function ifPermitted(
  sources: Omit<Proposal, "setting">[],
  isPermitted: boolean,
  group: string,
): Lead[] {
  if (isPermitted || sources.length === 0) {
    return sources.map((source) => ({ setting: "logs", ...source }));
  }

  const problem = `This user may not read ${sources.map(({ value }) => value).join(", ")}.`;

  return [{ problem, remedy: joinGroupRemedy(group) }];
}

export function proposeLogs(survey: Survey): Lead[] {
  const { root, units, services, known } = survey;

  const journals = units
    .filter(({ outputFiles }) => outputFiles.length === 0)
    .map(({ name }) => ({ value: `journal:${name}`, why: "this unit runs from this folder" }));

  const containers = services.map(({ name, container }) => ({
    value: `docker:${container}`,
    why: `the container of the compose service ${name}`,
  }));

  return [
    ...writtenByApplication(survey).flatMap((file) => leadsForFile(file, root)),
    ...leadsForSites(survey),
    ...ifPermitted(journals, isInAnyGroup("systemd-journal", "adm", "wheel"), "systemd-journal"),
    ...ifPermitted(
      containers,
      "DOCKER_HOST" in known || !isForbidden("/var/run/docker.sock"),
      "docker",
    ),
  ];
}
