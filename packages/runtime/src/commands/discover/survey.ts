import { relative, resolve } from "node:path";
import { parse as parseDotEnv } from "dotenv";
import type { Obstacle } from "../../contracts/discovery.js";
import type { Variables } from "../../project/input/references.js";
import { type ComposeService, readCompose } from "./app/compose.js";
import { readDjangoDatabase } from "./app/django-database.js";
import { expand } from "./app/expand.js";
import { RAILS_DATABASE_FILE, readRailsDatabase } from "./app/rails-database.js";
import { caddy } from "./host/caddy.js";
import { isLoopback, type Listener, readListeners } from "./host/listeners.js";
import { nginx } from "./host/nginx.js";
import {
  type HostProcess,
  inspectProcess,
  listProcesses,
  type ProcessDetails,
  programOf,
} from "./host/processes.js";
import { isForbidden, isWithin, realPathOf, textAt } from "./host/reading.js";
import { accessRemedy } from "./host/remedies.js";
import { flagOf, type Site, type WebServer } from "./host/site.js";
import { findUnits, type Unit } from "./host/units.js";

/** The parts of this host that belong to one application. */
export interface Survey {
  /** The application's folder, with links followed. */
  root: string;
  /** What a `${NAME}` in the settings can refer to. */
  known: Variables;
  /** The application's variables, by where they were found. They hold secrets. */
  environments: { source: string; variables: Variables }[];
  processes: ProcessDetails[];
  listeners: Listener[];
  services: ComposeService[];
  units: Unit[];
  sites: Site[];
  /** The same web servers' sites for other applications. */
  otherSites: Site[];
  obstacles: Obstacle[];
}

const ENV_FILES = [".env", ".env.local", ".env.production", ".env.production.local", ".env.prod"];

const INTERPRETER = /^(python|pypy|ruby|php|node|bun|deno|java|dotnet|beam)[\d.]*(\.smp|js)?$/;

/** Editors' helpers, and Watch itself, also run in the application's folder. */
const TOOL =
  /\.(vscode|cursor|windsurf)[\w-]*\/|language-?server|tsserver|\bwatchd\b|cli\/dist\/bin\.js/;

/** It runs code, and does so in the application's folder or from it. */
function belongsTo(root: string, host: HostProcess): boolean {
  const { cwd = "", executable = "", args } = host;

  if (TOOL.test(args.join(" "))) {
    return false;
  }

  const isInterpreted = INTERPRETER.test(programOf({ ...host, args: [executable] }));
  const paths = isInterpreted ? [cwd, ...args] : [executable];

  return paths.some((path) => isWithin(root, path));
}

function isClosedInterpreter(host: HostProcess): boolean {
  return !host.cwd && /^(python|php|node|ruby|java|puma|gunicorn|uvicorn)/.test(programOf(host));
}

function readSites(server: WebServer, all: HostProcess[], obstacles: Obstacle[]): Site[] {
  const own = all.filter((host) => programOf(host) === server.program);
  const masters = own.filter(({ parentPid }) => !own.some(({ pid }) => pid === parentPid));

  return (masters.length > 0 ? masters : [undefined]).flatMap((running) => {
    const prefix = flagOf(running, "-p") ?? ".";
    const named = flagOf(running, server.fileFlag) ?? server.defaultFile;
    const file = resolve(running?.cwd ?? "/", prefix, named);

    if (isForbidden(file)) {
      obstacles.push({ problem: `${file} cannot be read.`, remedy: accessRemedy(file) });
    }

    return server.readSites(file, running);
  });
}

function servesApplication(
  { roots, upstreams }: Site,
  survey: Omit<Survey, "sites" | "otherSites">,
): boolean {
  const listeners = survey.processes.flatMap((one) => one.listeners);
  const ports = [
    ...listeners.map(({ port }) => port),
    ...survey.services.flatMap(({ ports }) => [...ports.values()]),
  ];

  function isOurs(upstream: string): boolean {
    const [, host = "remote", port] = /^(.*):(\d+)$/.exec(upstream) ?? [];

    return port
      ? isLoopback(host) && ports.includes(Number(port))
      : listeners.some(({ path }) => path && realPathOf(path) === realPathOf(upstream));
  }

  return (
    [...roots, ...upstreams].some((path) => isWithin(survey.root, path)) || upstreams.some(isOurs)
  );
}

function readEnvFiles(
  root: string,
  files: string[],
  obstacles: Obstacle[],
): Survey["environments"] {
  return [...new Set(files.map((file) => resolve(root, file)))].map((path) => {
    const values = parseDotEnv(textAt(path));

    if (isForbidden(path)) {
      obstacles.push({ problem: `${path} cannot be read.`, remedy: accessRemedy(path) });
    }

    return {
      source: isWithin(root, path) ? relative(root, path) : path,
      variables: expand(values, values),
    };
  });
}

/** Only reads: it starts no program and opens no connection. */
export function surveyHost(readRoot: string, known: Variables): Survey {
  const root = realPathOf(readRoot);
  const obstacles: Obstacle[] = [];
  const all = listProcesses();
  const processes = all.filter((host) => belongsTo(root, host)).map(inspectProcess);
  const listeners = readListeners();
  const units = findUnits(root, known.SYSTEMD_UNIT_PATH);
  const files = readEnvFiles(
    root,
    [...ENV_FILES, ...units.flatMap(({ envFiles }) => envFiles)],
    obstacles,
  );
  const compose = readCompose(root, files[0]?.variables ?? {});
  const declared = compose?.services ?? [];
  const isServedByHost = units.length > 0 || processes.some((one) => one.listeners.length > 0);

  const ownInodes = processes.flatMap((one) => one.listeners).map(({ inode }) => inode);

  const answering = declared.filter(({ ports }) =>
    listeners.some(
      ({ port = 0, inode }) => [...ports.values()].includes(port) && !ownInodes.includes(inode),
    ),
  );

  // Beside an application that runs on the host, a compose file may be for development alone.
  const services = !isServedByHost || answering.some(({ image }) => !image) ? declared : answering;

  if (compose && !compose.services) {
    obstacles.push({
      problem: `${compose.files.join(" or ")} does not parse, so its containers are unknown.`,
      remedy: "`docker compose config` shows what is wrong with it.",
    });
  }

  if (!isServedByHost && !compose && all.some(isClosedInterpreter)) {
    obstacles.push({
      problem:
        "No running server of this application was found, and other users' processes are closed.",
      remedy: "Run `watchd discover` as the user that the application runs as, or with sudo.",
    });
  }

  const ofFiles = Object.assign({}, ...files.map(({ variables }) => variables));

  const environments = [
    ...files,
    { source: RAILS_DATABASE_FILE, variables: readRailsDatabase(root, ofFiles) },
    readDjangoDatabase(root, ofFiles),
    ...services.map(({ name, env }) => ({ source: `the service ${name}`, variables: env })),
    ...processes
      .filter((one) => one.listeners.length > 0)
      .map((one) => ({ source: `the running ${programOf(one)}`, variables: one.env })),
  ];

  const survey = { root, known, environments, processes, listeners, services, units, obstacles };
  const allSites = [nginx, caddy].flatMap((server) => readSites(server, all, obstacles));
  const sites = allSites.filter((site) => servesApplication(site, survey));

  return { ...survey, sites, otherSites: allSites.filter((site) => !sites.includes(site)) };
}
