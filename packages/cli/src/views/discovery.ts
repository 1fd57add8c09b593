import type { Discovery } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";
import { lines, paragraphs } from "./format.js";

const LABELS = {
  urls: "site",
  databases: "database",
  redis: "Redis",
  logs: "log",
  extra_roots: "folder",
};

const LABEL_WIDTH = 9;

export function describeDiscovery(discovery: Discovery, screen: Screen): string {
  const { stacks, proposals, obstacles, usualLogs, settings } = discovery;
  const { color } = screen;
  const indent = " ".repeat(LABEL_WIDTH + 2);

  const found = proposals.map(({ setting, value, why }) =>
    lines(
      `${color.green("+")} ${LABELS[setting].padEnd(LABEL_WIDTH)}${value}`,
      color.dim(screen.wrap(why, indent)),
    ),
  );

  const blocked = obstacles.map(({ problem, remedy }) =>
    lines(screen.wrap(problem, `${color.yellow("!")} `), screen.wrap(remedy, "  → ")),
  );

  return paragraphs(
    lines(
      stacks.length > 0 && `Found ${stacks.join(", ")}.`,
      usualLogs.length > 0 && screen.wrap(`Health already reads ${usualLogs.join(", ")}.`),
    ),
    found.length > 0 ? lines(color.bold("To watch:"), ...found) : "Found nothing new to watch.",
    lines(...blocked),
    settings && lines(color.bold("As settings:"), settings.trimEnd()),
  );
}

export function describeWriting({ proposals, isWritten }: Discovery): string {
  if (isWritten) {
    return "Added what was found to watchd.yaml. `watchd run` tries each one.";
  }

  return proposals.length > 0
    ? "`watchd discover --write` adds what was found to watchd.yaml."
    : "";
}
