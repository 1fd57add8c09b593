import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { CommandError } from "../failure.js";
import { launchd } from "./launchd.js";
import type { Manager, Service } from "./service.js";
import { systemd } from "./systemd.js";

const MANAGERS = { systemd, launchd };
const MAX_FOLDER_NAME_CHARS = 40;

export interface ServiceOptions {
  format: keyof typeof MANAGERS;
  system?: boolean;
  runAs?: string;
  worker?: string;
  into?: string;
}

export interface ServiceFile {
  name: string;
  /** Where it is installed, or would be. */
  path: string;
  text: string;
  /** Shell commands that start it and show its output. */
  commands: string[];
}

function digestOf(text: string, length: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length);
}

/** Two folders of the same name get different services. */
function nameOf(dir: string, { worker = "" }: ServiceOptions): string {
  const words =
    basename(dir)
      .slice(0, MAX_FOLDER_NAME_CHARS)
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];

  return ["watchd", ...(worker ? ["worker"] : []), ...words, digestOf(`${dir}\0${worker}`, 6)].join(
    "-",
  );
}

/** This shell's, so that `claude` and verifiers are found, less what `npm` adds while it runs. */
function searchPathOf(): string {
  const dirs = [
    dirname(process.execPath),
    ...(process.env.PATH ?? "/usr/bin:/bin").split(delimiter),
  ];

  return [...new Set(dirs)]
    .filter((dir) => isAbsolute(dir) && !dir.includes("/node_modules/"))
    .join(delimiter);
}

function accountOf({ system, runAs }: ServiceOptions): string | undefined {
  if (!system && !runAs) {
    return undefined;
  }

  const account = runAs ?? (process.env.SUDO_USER || userInfo().username);

  if (!/^\w[\w.@-]*$/.test(account)) {
    throw new CommandError(
      "usage",
      `${JSON.stringify(account)} is not an account's name. Give one with --run-as.`,
    );
  }

  return account;
}

function describeService(projectDir: string, options: ServiceOptions): Service {
  if (!statSync(projectDir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new CommandError("usage", `There is no folder at ${projectDir}.`);
  }

  const bin = realpathSync(process.argv[1] as string);
  const task = options.worker ? ["worker", "--host", options.worker] : ["up"];

  return {
    name: nameOf(projectDir, options),
    dir: projectDir,
    command: [process.execPath, bin, "-C", projectDir, ...task],
    searchPath: searchPathOf(),
    account: accountOf(options),
  };
}

/** Adds a last line by which a later install knows the file as ours, and as not edited. */
function sign(body: string, manager: Manager): string {
  return `${body}\n\n${manager.comment(`Written by watchd service. Checksum: ${digestOf(body, 12)}`)}\n`;
}

function shellWord(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function draftServiceFile(projectDir: string, options: ServiceOptions): ServiceFile {
  const manager = MANAGERS[options.format];
  const service = describeService(projectDir, options);
  const usualPath = manager.pathOf(service);
  const path = options.into ? join(resolve(options.into), basename(usualPath)) : usualPath;

  return {
    name: service.name,
    path,
    text: sign(manager.render(service), manager),
    commands: manager.commandsFor(service, path).map((words) => words.map(shellWord).join(" ")),
  };
}

function isOurs(path: string, manager: Manager): boolean {
  const text = readFileSync(path, "utf8");

  return text === sign(text.slice(0, text.lastIndexOf("\n\n")), manager);
}

/** Replaces only a file that it wrote itself, and that nobody has changed since. */
export function installServiceFile({ path, text }: ServiceFile, { format }: ServiceOptions): void {
  const existing = lstatSync(path, { throwIfNoEntry: false });

  if (existing && !(existing.isFile() && isOurs(path, MANAGERS[format]))) {
    throw new CommandError(
      "refused",
      `${path} was not written by watchd, or has been edited since. It is untouched: move it away to install anew.`,
    );
  }

  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: existing ? "w" : "wx", mode: 0o644 });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const advice = code === "EACCES" ? " A system service is installed with sudo." : "";

    throw new CommandError("refused", `${path} cannot be written (${code}).${advice}`);
  }
}
