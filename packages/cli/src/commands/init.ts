import type { Discovery, InitOptions, InitResult } from "@watch/runtime";
import { type Command, Option } from "commander";
import { action } from "../action.js";
import type { Session } from "../session.js";
import type { Ask } from "../terminal/questions.js";
import type { Screen } from "../terminal/screen.js";
import { describeDiscovery, describeWriting } from "../views/discovery.js";
import { lines, paragraphs } from "../views/format.js";
import { describeSuggestions } from "../views/status.js";

type Choices = Omit<InitOptions, "dir" | "env">;

interface InitFlags extends Pick<Choices, "channel" | "recipients"> {
  yes?: boolean;
}

const CHANNELS = ["telegram", "slack", "ntfy", "webhook", "email"] as const;

async function choose<Choice extends string>(
  ask: Ask,
  choices: readonly Choice[],
): Promise<Choice | undefined> {
  const answer = (await ask("A number or a name, or Enter for none:")).toLowerCase();
  const choice = choices.find((name, index) => [name, String(index + 1)].includes(answer));

  return choice || ["", "none"].includes(answer) ? choice : choose(ask, choices);
}

async function demand(ask: Ask, question: string, suggestion = ""): Promise<string> {
  const answer = await ask(suggestion ? `${question} [${suggestion}]:` : `${question}:`);

  return answer || suggestion || demand(ask, question);
}

function showMenu(screen: Screen, question: string, choices: readonly string[]): void {
  const items = choices.map((name, index) => `  ${screen.color.dim(index + 1)} ${name}`);

  screen.write(lines(`\n${screen.color.bold(question)}`, ...items));
}

/** Asks only for what the flags left open. */
async function interview({ screen }: Session, ask: Ask, given: Choices): Promise<Choices> {
  const choices = { ...given };
  const { PROVIDERS } = await import("@watch/runtime");
  const providers = Object.keys(PROVIDERS);

  if (!choices.model && !choices.provider) {
    showMenu(
      screen,
      "Whose model should investigate? With none, probes run alone, for free.",
      providers,
    );
    choices.provider = await choose(ask, providers);
  }

  if (choices.provider) {
    choices.model ??= await demand(
      ask,
      "Model",
      new Map(Object.entries(PROVIDERS)).get(choices.provider)?.suggestedModel,
    );
  }

  if (choices.provider === "openai-compatible") {
    choices.baseUrl ??= await demand(ask, "Base URL");
  }

  if (!choices.channel) {
    showMenu(screen, "Where should reports go?", CHANNELS);
    choices.channel = await choose(ask, CHANNELS);
  }

  if (choices.channel === "telegram" || choices.channel === "email") {
    const what = choices.channel === "email" ? "Addresses" : "Chat ids";

    choices.recipients ??=
      (await ask(`${what}, with commas between, or Enter for later:`)) || undefined;
  }

  screen.write(" ");

  return choices;
}

async function confirm(ask: Ask): Promise<boolean> {
  const answer = await ask("Watch these? [Y/n]");

  return /^(|y|yes|n|no)$/i.test(answer) ? !/^n/i.test(answer) : confirm(ask);
}

function describeInit(result: InitResult & { discovery?: Discovery }, screen: Screen): string {
  const { color } = screen;
  const { created, kept, discovery, missingVariables, settingsToAdd } = result;

  const nextSteps = [
    ["watchd run example", "try one agent now"],
    ["watchd doctor", "check the settings"],
    ["watchd up", "check health every 5 minutes"],
  ];

  return paragraphs(
    lines(
      ...created.map((file) => `${color.green("+")} ${file}`),
      ...kept.map((file) => color.dim(`= ${file} is already there, and kept`)),
    ),
    discovery && describeWriting(discovery),
    settingsToAdd && paragraphs("Add this to watchd.yaml:", settingsToAdd),
    missingVariables.length > 0 &&
      screen.wrap(
        color.yellow(`Set ${missingVariables.join(" and ")} in .env or the environment.`),
      ),
    describeSuggestions(nextSteps, screen),
  );
}

export function init(program: Command): void {
  program
    .command("init")
    .description("set a project up; overwrites nothing")
    .addOption(new Option("--channel <name>", "where reports go").choices(CHANNELS))
    .option("--recipients <ids>", "Telegram chat ids or email addresses, with commas between")
    .option("-y, --yes", "ask nothing, and watch all that is found")
    .action(
      action(async (session, { yes, channel, recipients }: InitFlags) => {
        const { provider, model, baseUrl } = session.options;
        const given = { provider, model, baseUrl, channel, recipients };
        const { dir, settings } = session;
        const { discover, initProject } = await import("@watch/runtime");

        // Settings that do not load are for `doctor` to explain, and must not stop the rest.
        const found = await discover({ dir, settings }).catch(() => undefined);

        const show = (): void =>
          found && session.say(found, (safe, screen) => `${describeDiscovery(safe, screen)}\n`);
        let answers: Choices & { write?: boolean } = { ...given, write: yes };

        if (session.canAsk && !yes) {
          answers = await session.interview(async (ask) => {
            const choices = await interview(session, ask, given);

            show();

            return { ...choices, write: Boolean(found?.proposals.length) && (await confirm(ask)) };
          });
        } else {
          show();
        }

        const { write, ...choices } = answers;
        const result = initProject({ dir, ...choices });
        const discovery = found && write ? await discover({ dir, settings, write }) : found;

        session.print({ ...result, discovery }, describeInit);
      }),
    );
}
