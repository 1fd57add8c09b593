import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { agentFile, createWorld, LISTING_PROBE } from "../watch/world.js";

/** A channel that keeps each message as it was composed. */
export function recordingChannel() {
  const sent = [];

  const reporter = {
    name: "memory",
    async send(message) {
      sent.push(message);

      return { status: "delivered", recipients: [], notes: [] };
    },
  };

  return { sent, options: { reporters: [reporter] }, titles: () => sent.map(({ title }) => title) };
}

/** Agents that each raise the `key|severity|title` lines that `see` gives them. */
export async function createAgents(
  names = ["check"],
  { frontmatter = "", prompt = "", ...setup } = {},
) {
  const { options, ...channel } = recordingChannel();

  const files = Object.fromEntries(
    names.flatMap((name) => [
      [
        `agents/${name}.md`,
        agentFile(`schedule: 5m\nprobe: probes/${name}.lua\n${frontmatter}`, prompt),
      ],
      [`probes/${name}.lua`, LISTING_PROBE.replaceAll("state.txt", `${name}.txt`)],
      [`${name}.txt`, ""],
    ]),
  );

  const world = await createWorld({ files, options, ...setup });
  const see = (name, ...lines) => world.write({ [`${name}.txt`]: lines.join("\n") });

  return Object.assign(world, channel, { see });
}

/** The built-in health agent, with no model, on an application whose logs the test writes. */
export async function createSite(files = {}, settings = {}) {
  const { options, ...channel } = recordingChannel();
  const health = agentFile(
    "schedule: 5m\nprobe: builtin:health\ntools: [logs, git_changes, git_diff]",
    "",
  );

  const world = await createWorld({
    files: {
      "agents/health.md": health,
      "logs/app.log": "",
      ".gitignore": "logs\n.watchd\n",
      ...files,
    },
    settings,
    options,
  });

  /** Appends `times` entries, a second apart, the last of them `secondsAgo`. */
  function log(file, entry, { times = 12, secondsAgo = 60 } = {}) {
    const entries = Array.from({ length: times }, (_, index) =>
      entry(new Date(world.now() - (secondsAgo + times - 1 - index) * 1000)),
    );

    appendFileSync(join(world.dir, "logs", file), `${entries.join("\n")}\n`);
  }

  return Object.assign(world, channel, { log });
}

export const line = (text) => (at) => `${at.toISOString()} ${text}`;

export const request = (route, status) => (at) => {
  const [, day, month, year, time] = at.toUTCString().split(" ");

  return `203.0.113.9 - - [${day}/${month}/${year}:${time} +0000] "${route} HTTP/1.1" ${status} 12 "-" "Mozilla/5.0"`;
};
