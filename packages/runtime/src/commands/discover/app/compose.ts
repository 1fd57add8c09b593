import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { fillReferences, type Variables } from "../../../project/input/references.js";
import { attempt, textAt } from "../host/reading.js";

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
  file: string;
  /** Absent when the file does not parse. */
  services?: ComposeService[];
}

/** In the order in which Compose looks for them. */
const FILES = ["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];

const environment = z.union([
  z.array(z.string()).transform((lines) => lines.map((line) => line.split(/=(.*)/s))),
  z.record(z.string(), z.unknown()).transform(Object.entries),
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

const service = z.object({
  container_name: z.string().optional(),
  image: z.string().optional(),
  build: z.unknown().optional(),
  profiles: z.array(z.string()).optional(),
  ports: z.array(port).catch([]),
  environment: environment.catch([]),
  healthcheck: z.object({ test: z.unknown() }).optional().catch(undefined),
});

const composeFile = z.object({
  name: z.string().optional(),
  services: z.record(z.string(), service),
});

export function readCompose(root: string, variables: Variables): Compose | undefined {
  const file =
    variables.COMPOSE_FILE?.split(":")[0] ?? FILES.find((name) => existsSync(join(root, name)));

  if (!file) {
    return undefined;
  }

  const options = { schema: "failsafe", merge: true, logLevel: "error" } as const;
  const values = attempt(() => parse(textAt(join(root, file)), options));
  const { data } = composeFile.safeParse(fillReferences(values, variables).filled);

  if (!data) {
    return { file };
  }

  const project = (variables.COMPOSE_PROJECT_NAME ?? data.name ?? basename(root))
    .toLowerCase()
    .replace(/[^a-z\d_-]/g, "");

  const services = Object.entries(data.services)
    // A service with a profile starts only on request.
    .filter(([, { profiles }]) => !profiles)
    .map(
      ([
        name,
        { container_name, image, build, ports, environment, healthcheck },
      ]): ComposeService => ({
        name,
        container: container_name ?? `${project}-${name}-1`,
        image: build ? undefined : image?.replace(/^.*\/|[:@].*/g, ""),
        ports: new Map(
          ports
            .map(([published, target]) => [Number(target), Number(published)] as const)
            .filter((pair) => pair.every(Boolean)),
        ),
        env: Object.fromEntries(environment.filter(([, value]) => typeof value === "string")),
        healthPath: /https?:\/\/[^/\s]+(\/[\w/.-]*)/.exec(String(healthcheck?.test))?.[1],
      }),
    );

  return { file, services };
}
