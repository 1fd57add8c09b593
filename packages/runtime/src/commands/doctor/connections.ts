import {
  type Capability,
  CapabilityError,
  createCapabilities,
  parseArguments,
} from "@watch/capabilities";
import type { Reporter } from "@watch/reporters";
import { messageOf } from "../../contracts/watch-error.js";
import { createReporters } from "../../messages/reporters.js";
import { adHocAgent } from "../../project/find-agent.js";
import type { Project } from "../../project/project.js";
import { capabilityOptionsFor } from "../../run/toolbox/capabilities.js";
import { failed, ok, type Result, warning } from "./check.js";

const TEST_MESSAGE = {
  title: "watchd doctor",
  markdown: "This is a test. Reports will arrive here.",
};

async function problemsInSending(reporter: Reporter, signal: AbortSignal): Promise<string[]> {
  const { recipients } = await reporter.send(TEST_MESSAGE, { signal });

  return recipients.flatMap(({ recipient, failure }) =>
    failure ? `${recipient}: ${failure.message}` : [],
  );
}

async function checkChannel(
  reporter: Reporter,
  send: boolean,
  signal: AbortSignal,
): Promise<Result[]> {
  const { name } = reporter;
  const problems = send ? await problemsInSending(reporter, signal) : await reporter.check?.();

  if (problems?.length) {
    return problems.map((problem) =>
      failed(`${name}: ${problem}`, `Its settings are under reporting.${name} in watchd.yaml.`),
    );
  }

  if (send) {
    return [ok(`${name} took a test message.`)];
  }

  return [ok(`${name} ${problems ? "passes its check" : "is set"}. Nothing was sent.`)];
}

export async function checkChannels(
  { settings }: Project,
  send: boolean,
  signal: AbortSignal,
): Promise<Result[]> {
  const reporters = createReporters(settings.reporting);

  if (reporters.length === 0) {
    return [
      warning(
        "No channel is set, so reports reach only the terminal and the report files.",
        "Add telegram, slack, email, ntfy or webhook under `reporting` in watchd.yaml.",
      ),
    ];
  }

  return (await Promise.all(reporters.map((one) => checkChannel(one, send, signal)))).flat();
}

/** Goes through the functions themselves, so that it finds what an agent would. */
export async function checkDatabases(project: Project, signal: AbortSignal): Promise<Result[]> {
  const { databases, redis } = project.settings;
  const capabilities = createCapabilities(
    capabilityOptionsFor(project, adHocAgent(project, "lua", "")),
  );

  async function ask(
    through: string,
    values: unknown[],
    success: string,
    advice: string,
  ): Promise<Result> {
    const capability = capabilities.find(({ name }) => name === through) as Capability;

    try {
      const answer = await capability.handler(parseArguments(capability, values), {
        signal,
        onLook() {},
      });
      const refusal = Array.isArray(answer) && answer[0].error;

      return refusal ? failed(`Redis ${values[0]} says: ${refusal}`, advice) : ok(success);
    } catch (error) {
      if (through === "sql" && error instanceof CapabilityError && error.code === "denied") {
        return warning(
          `${success} Health can check it, but scripts and the model cannot query it, since its account can read server files or run programs.`,
          `Give databases.${values[0]} a read-only account, or set allow_privileged.`,
        );
      }

      return failed(error instanceof CapabilityError ? error.reason : messageOf(error), advice);
    }
  }

  const results = await Promise.all([
    ...Object.keys(databases).map((name) =>
      ask(
        "sql",
        [name, "select 1"],
        `${name} answers a query.`,
        `Check that the database is up, and that databases.${name} is right.`,
      ),
    ),
    ...Object.keys(redis).map((name) =>
      ask(
        "redis",
        [name, [["INFO", "server"]]],
        `Redis ${name} answers.`,
        `Check that it is up, and that redis.${name} names an account that may run INFO.`,
      ),
    ),
  ]);

  return results.length > 0 ? results : [ok("No database is named.")];
}
