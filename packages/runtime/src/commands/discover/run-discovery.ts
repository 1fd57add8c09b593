import { existsSync, writeFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import picomatch from "picomatch";
import type { DiscoverOptions, Discovery, Proposal } from "../../contracts/discovery.js";
import { messageOf, WatchError } from "../../contracts/watch-error.js";
import { FUNCTION_NAMES } from "../../project/function-names.js";
import { type ReadFile, readFile } from "../../project/input/file-cache.js";
import { definedVariables } from "../../project/input/references.js";
import { type Configuration, loadSettings, SETTINGS_FILE } from "../../project/load-settings.js";
import type { Settings } from "../../project/settings.js";
import { stacksIn } from "../../project/stacks.js";
import { groupBy } from "../../util/lists.js";
import { isWithin, realPathOf, textAt } from "./host/reading.js";
import { proposeLogs } from "./propose-logs.js";
import { proposeServers } from "./propose-servers.js";
import { proposeUrls } from "./propose-urls.js";
import { withProposals } from "./settings-file.js";
import { surveyHost } from "./survey.js";
import { findUsualLogs } from "./usual-logs.js";

const KEYS = ["read_root", "extra_roots", "logs", "urls", "databases", "redis"];

function firstOfEach<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...groupBy(items, keyOf).values()].flatMap((alike) => alike.slice(0, 1));
}

function isCovered({ setting, value }: Proposal, settings: Settings, usualLogs: string[]): boolean {
  const { urls, logs, extraRoots } = settings;

  switch (setting) {
    case "urls":
      return urls.some(({ url }) => new URL(url).origin === new URL(value).origin);
    case "logs":
      return (
        logs === "off" ||
        [...logs, ...usualLogs].some((glob) => glob === value || picomatch(glob)(value))
      );
    case "extra_roots":
      return logs === "off" || extraRoots.some((root) => isWithin(realPathOf(root), value));
    default:
      return false;
  }
}

/** Two databases may both be called `shop`. */
function withUniqueNames(proposals: Proposal[], settings: Settings): Proposal[] {
  const taken = new Set(Object.keys({ ...settings.databases, ...settings.redis }));

  return proposals.map((proposal) => {
    let { name } = proposal;

    for (let count = 2; name && taken.has(name); count += 1) {
      name = `${proposal.name}${count}`;
    }

    return name && taken.add(name) ? { ...proposal, name } : proposal;
  });
}

function findNews({
  settings,
  variables,
}: Configuration): Pick<Discovery, "proposals" | "obstacles" | "usualLogs"> {
  const survey = surveyHost(settings.readRoot, variables);
  const usualLogs =
    settings.logs.length === 0 ? findUsualLogs(survey.root, settings.extraRoots) : [];
  const watchedUrls = [
    ...Object.values(settings.databases).map(({ url }) => url),
    ...Object.values(settings.redis),
  ];
  const leads = [
    ...proposeUrls(survey),
    ...proposeServers(survey, watchedUrls),
    ...proposeLogs(survey),
  ];

  const news = firstOfEach(
    leads.filter((lead) => "setting" in lead),
    ({ setting, value }) => `${setting} ${value}`,
  ).filter((proposal) => !isCovered(proposal, settings, usualLogs));

  // Naming any log ends the search in the usual places.
  const kept = news.some(({ setting }) => setting === "logs") ? usualLogs : [];

  return {
    proposals: withUniqueNames(
      [
        ...news,
        ...kept.map((value): Proposal => ({ setting: "logs", value, why: "logs lie there" })),
      ],
      settings,
    ),
    obstacles: firstOfEach(
      [...survey.obstacles, ...leads.filter((lead) => "problem" in lead)],
      ({ problem }) => problem,
    ),
    usualLogs,
  };
}

export function runDiscovery(options: DiscoverOptions): Discovery {
  const dir = resolve(options.dir ?? ".");
  const file = join(dir, SETTINGS_FILE);

  const load = (read: ReadFile): Configuration =>
    loadSettings(read, {
      dir,
      env: definedVariables(options.env ?? process.env),
      overrides: options.settings ?? {},
      functionNames: FUNCTION_NAMES,
      onlyKeys: KEYS,
    });

  if (!existsSync(dir + sep)) {
    throw new WatchError("usage", `There is no folder at ${dir}.`);
  }

  const configuration = load(readFile);
  const news = findNews(configuration);
  const isWritten = Boolean(options.write) && news.proposals.length > 0;

  if (isWritten) {
    const text = withProposals(textAt(file), news.proposals);

    // What would not load is never written: a running scheduler reads this file.
    load((path) => (path === file ? { text } : readFile(path)));
    replaceFile(file, text);
  }

  return {
    stacks: stacksIn(configuration.settings.readRoot),
    ...news,
    settings: withProposals("", news.proposals),
    isWritten,
  };
}

/** In place, so that its owner, its mode and any link to it stay. */
function replaceFile(file: string, text: string): void {
  try {
    writeFileSync(file, text, { flush: true });
  } catch (error) {
    throw new WatchError("refused", `${SETTINGS_FILE} cannot be written (${messageOf(error)}).`);
  }
}
