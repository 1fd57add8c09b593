import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { parse as parseDotEnv } from "dotenv";
import { type Document, isNode, parseDocument } from "yaml";
import { z } from "zod";
import { fillReferences, type Variables } from "../../../project/input/references.js";
import { attempt, textAt } from "../host/reading.js";
import { withPlainReferences } from "./expand.js";

export interface ComposeService {
  name: string;
  container: string;
  /** Without its registry and tag. Absent when it is built from the project. */
  image?: string;
  /** By the port inside the container, the port on this host. */
  ports: Map<number, number>;
  env: Variables;
  /** The path that its own health check asks for. */
  healthPath?: string;
}

export interface Compose {
  files: string[];
  /** Absent when one of the files does not parse. */
  services?: ComposeService[];
}

/** In the order in which Compose looks for them. */
const FILES = ["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];
const OVERRIDES = FILES.map((name) => name.replace(".", ".override."));

const environment = z.union([
  z
    .array(z.string())
    .transform((lines) => Object.fromEntries(lines.map((line) => line.split(/=(.*)/s)))),
  z.record(z.string(), z.unknown()),
]);

const port = z.union([
  z.string().transform((text) =>
    text
      .replace(/\/tcp$/, "")
      .split(":")
      .slice(-2),
  ),
  z.object({ published: z.string().optional(), target: z.string() }).transform(Object.values),
]);

const filePath = z.union([
  z.string(),
  z.object({ path: z.string() }).transform(({ path }) => path),
]);

const service = z.object({
  container_name: z.string().optional(),
  image: z.string().optional(),
  build: z.unknown().optional(),
  command: z.unknown().optional(),
  profiles: z.array(z.string()).optional(),
  ports: z.array(port).optional().catch(undefined),
  environment: environment.optional().catch(undefined),
  env_file: z
    .union([filePath, z.array(filePath)])
    .optional()
    .catch(undefined),
  healthcheck: z.object({ test: z.unknown() }).optional().catch(undefined),
});

const composeFile = z.object({
  name: z.string().optional(),
  services: z.record(z.string(), service).default({}),
});

const including = z.object({ include: z.array(filePath) });

type Service = z.output<typeof service>;

/** A project that keeps only one of these runs it with `-f`. */
const PRODUCTION_FILES = ["prod", "production"].flatMap((stage) =>
  FILES.map((name) => name.replace(".", `.${stage}.`)),
);

function filesIn(root: string, { COMPOSE_FILE: named }: Variables): string[] {
  const [base, override] = [[...FILES, ...PRODUCTION_FILES], OVERRIDES].map((names) =>
    names.find((name) => existsSync(resolve(root, name))),
  );

  return named?.split(":") ?? [base ?? [], (base && override) ?? []].flat();
}

/** A later file adds to a service's ports and variables, unless it tags them `!reset` or `!override`. */
function merged(name: string, earlier: Service, later: Service, document: Document): Service {
  const keeps = (key: string): boolean => {
    const node = document.getIn(["services", name, key], true);

    return !(isNode(node) && ["!reset", "!override"].includes(node.tag ?? ""));
  };

  return {
    ...earlier,
    ...later,
    ports: [...((keeps("ports") && earlier.ports) || []), ...(later.ports ?? [])],
    environment: { ...(keeps("environment") && earlier.environment), ...later.environment },
  };
}

/** The file, after those that it includes. */
function withIncluded(path: string): string[] {
  const { data } = including.safeParse(attempt(() => parseDocument(textAt(path)).toJS()));

  return [...(data?.include ?? []).map((file) => resolve(dirname(path), file)), path];
}

function mergeFiles(
  paths: string[],
  variables: Variables,
): z.output<typeof composeFile> | undefined {
  const all: z.output<typeof composeFile> = { services: {} };

  for (const path of paths) {
    const document = parseDocument(withPlainReferences(textAt(path), variables), {
      schema: "failsafe",
      merge: true,
    });

    // An override file is often all comments.
    const values = attempt(() => document.toJS() || {});
    const { data } = composeFile.safeParse(fillReferences(values, variables).filled);

    if (!data || document.errors.length > 0) {
      return undefined;
    }

    all.name = data.name ?? all.name;

    for (const [name, later] of Object.entries(data.services)) {
      all.services[name] = merged(name, all.services[name] ?? {}, later, document);
    }
  }

  return all;
}

function describeService(
  root: string,
  variables: Variables,
  { image, build, command, ports = [], environment = {}, env_file = [], healthcheck }: Service,
): Omit<ComposeService, "name" | "container"> {
  const ofFiles = [env_file].flat().map((file) => parseDotEnv(textAt(resolve(root, file))));

  // A name with no value is passed through from `.env`.
  const own = Object.entries(environment)
    .map(([name, value]) => [name, value || variables[name]])
    .filter(([, value]) => typeof value === "string");

  // Redis's image takes its password as a flag, and not as a variable.
  const password = /--requirepass[ =]+["']?([^\s"']+)/.exec([command].flat().join(" "))?.[1];

  return {
    image: build ? undefined : image?.replace(/^.*\/|[:@].*/g, ""),
    ports: new Map(
      ports
        .map(([published, target]) => [Number(target), Number(published)] as const)
        .filter((pair) => pair.every(Boolean)),
    ),
    env: Object.assign(
      {},
      ...ofFiles,
      Object.fromEntries(own),
      password && { REDIS_PASSWORD: password },
    ),
    healthPath: /https?:\/\/[^/\s]+(\/[\w/.-]*)/.exec(String(healthcheck?.test))?.[1],
  };
}

export function readCompose(root: string, variables: Variables): Compose | undefined {
  const files = filesIn(root, variables);

  if (files.length === 0) {
    return undefined;
  }

  const data = mergeFiles(
    files.flatMap((file) => withIncluded(resolve(root, file))),
    variables,
  );

  if (!data) {
    return { files };
  }

  const project = (variables.COMPOSE_PROJECT_NAME ?? data.name ?? basename(root))
    .toLowerCase()
    .replace(/[^a-z\d_-]/g, "");

  const services = Object.entries(data.services)
    // A service with a profile starts only on request.
    .filter(([, { profiles }]) => !profiles)
    .map(([name, declared]) => ({
      name,
      container: declared.container_name ?? `${project}-${name}-1`,
      ...describeService(root, variables, declared),
    }));

  return { files, services };
}
