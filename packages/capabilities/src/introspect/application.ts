import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, resolve } from "node:path";
import type { Surroundings } from "../options.js";
import { ownerOf } from "./account.js";
import { program } from "./command.js";
import type { Application } from "./stacks/stack.js";

export type InApplication = Surroundings & { readRoot: string };

export function openApplication(surroundings: InApplication): Application {
  const { readRoot: root, env, appEnv } = surroundings;

  return {
    root,
    env: { ...appEnv, ...env },
    homes: () => [ownerOf(root)?.home ?? [], env.HOME ?? homedir()].flat(),
    findFile: (...paths) =>
      paths.map((path) => resolve(root, path)).find((path) => existsSync(path)),
    isOnPath: (name) =>
      (env.PATH ?? "").split(delimiter).some((dir) => existsSync(resolve(root, dir, name))),
    readText: (path) =>
      readFile(resolve(root, path)).then(
        (bytes) => new TextDecoder().decode(bytes),
        () => undefined,
      ),
    program: (argv, options) => program(surroundings, argv, options),
  };
}
