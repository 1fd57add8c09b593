import { homedir } from "node:os";
import { join } from "node:path";
import { CommandError } from "../failure.js";
import { lines } from "../views/format.js";
import {
  type Manager,
  RESTART_DELAY_SECONDS,
  type Service,
  STOP_TIMEOUT_SECONDS,
  UNPRINTABLE,
} from "./service.js";

/** XML has no way to write these. */
const UNFIT_IN_XML = /(?![\t\n\r\u007F-\u009F])[\p{Cc}\uFFFE\uFFFF]/u;

function asReference(character: string): string {
  return `&#${character.codePointAt(0)};`;
}

function string(text: string): string {
  if (UNFIT_IN_XML.test(text)) {
    throw new CommandError("usage", `A plist cannot hold the control character in ${text}.`);
  }

  return `<string>${text.replace(/[&<>]/g, asReference).replace(UNPRINTABLE, asReference)}</string>`;
}

function logPathOf({ name, account }: Service): string {
  const rootOrUser = account === "root" ? "/" : `/Users/${account}`;

  return join(account ? rootOrUser : homedir(), "Library/Logs", `${name}.log`);
}

function render(service: Service): string {
  const { name, dir, command, searchPath, account } = service;

  const entries = {
    Label: string(name),
    ProgramArguments: lines(
      "<array>",
      ...command.map((word) => `    ${string(word)}`),
      "  </array>",
    ),
    WorkingDirectory: string(dir),
    EnvironmentVariables: `<dict><key>PATH</key>${string(searchPath)}</dict>`,
    ...(account && { UserName: string(account) }),
    RunAtLoad: "<true/>",
    KeepAlive: "<dict><key>SuccessfulExit</key><false/></dict>",
    ThrottleInterval: `<integer>${RESTART_DELAY_SECONDS}</integer>`,
    ExitTimeOut: `<integer>${STOP_TIMEOUT_SECONDS}</integer>`,
    StandardOutPath: string(logPathOf(service)),
    StandardErrorPath: string(logPathOf(service)),
  };

  return lines(
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">',
    '<plist version="1.0">',
    "<dict>",
    ...Object.entries(entries).map(([key, value]) => `  <key>${key}</key>\n  ${value}`),
    "</dict>",
    "</plist>",
  );
}

export const launchd: Manager = {
  render,
  comment: (text) => `<!-- ${text} -->`,

  pathOf: ({ name, account }) =>
    join(
      account ? "/Library/LaunchDaemons" : join(homedir(), "Library/LaunchAgents"),
      `${name}.plist`,
    ),

  commandsFor: (service, path) => [
    service.account
      ? ["sudo", "launchctl", "bootstrap", "system", path]
      : ["launchctl", "bootstrap", `gui/${process.getuid?.()}`, path],
    ["tail", "-F", logPathOf(service)],
  ],
};
