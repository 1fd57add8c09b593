import { existsSync, readFileSync } from "node:fs";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, it } from "vitest";
import { addAgent, initProject } from "../../src/index.js";
import { chooseModels } from "../../src/project/choose-models.js";
import { openProject } from "../../src/project/open-project.js";

const read = (dir, env = {}) => openProject({ dir, env }).read();

describe("initProject", () => {
  it("leaves a project that loads and spends nothing", () => {
    const dir = scratchDir({ artisan: "", "package.json": "{}" });

    expect(initProject({ dir, env: {} })).toEqual({
      created: ["watchd.yaml", "agents/health.md", "agents/example.md", "probes/example.lua"],
      kept: [],
      stacks: ["Laravel", "Node"],
      missingVariables: [],
    });

    const project = read(dir, { ANTHROPIC_API_KEY: "a-key" });

    expect(project.problems).toEqual([]);
    expect(project.agents).toMatchObject([
      { name: "example", schedule: undefined },
      { name: "health", critical: true, schedule: { intervalMs: 300_000 } },
    ]);
    expect(project.agents.flatMap((agent) => chooseModels(project, agent))).toEqual([]);
  });

  it("writes the choices, with secrets only by name", () => {
    const dir = scratchDir({ ".env": "GEMINI_API_KEY=gemini-key" });
    const choices = {
      provider: "google",
      model: "gemini-2.5-flash",
      channel: "telegram",
      recipients: "@ops,-100:2",
    };

    expect(initProject({ dir, env: {}, ...choices }).missingVariables).toEqual([
      "TELEGRAM_BOT_TOKEN",
    ]);
    expect(readFileSync(`${dir}/watchd.yaml`, "utf8")).not.toContain("gemini-key");
    expect(read(dir, { TELEGRAM_BOT_TOKEN: "1:abc" }).settings).toMatchObject({
      provider: "google",
      model: "gemini-2.5-flash",
      reporting: { telegram: { botToken: "1:abc", recipients: ["@ops", "-100:2"] } },
    });
  });

  it.each(["slack", "ntfy", "webhook"])("sets up %s", (channel) => {
    const dir = scratchDir();
    const [variable] = initProject({ dir, env: {}, channel }).missingVariables;
    const { reporting } = read(dir, { [variable]: "https://example.test/x" }).settings;

    expect(Object.values(reporting[channel])).toContain("https://example.test/x");
  });

  it("sets up email, and keeps its password secret", () => {
    const dir = scratchDir();
    const made = initProject({ dir, env: {}, channel: "email", recipients: "a@a.io, b@a.io" });
    const smtpUrl = "smtps://me:tall-giraffe-9@mail.a.io";
    const { settings, mask } = read(dir, { SMTP_URL: smtpUrl, EMAIL_FROM: "Watch <w@a.io>" });

    expect(made.missingVariables).toEqual(["SMTP_URL", "EMAIL_FROM"]);
    expect(settings.reporting.email).toEqual({
      smtpUrl,
      from: "Watch <w@a.io>",
      to: ["a@a.io", "b@a.io"],
    });
    expect(mask.apply("it is tall-giraffe-9")).not.toContain("giraffe");
  });

  it("overwrites nothing, and hands back the choices that it could not write", () => {
    const dir = scratchDir({ "watchd.yaml": "max_turns: 3\n", "agents/health.md": "Mine." });

    expect(initProject({ dir, env: {}, model: "haiku" })).toMatchObject({
      kept: ["watchd.yaml", "agents/health.md"],
      settingsToAdd: "model: haiku",
    });
    expect(readFileSync(`${dir}/watchd.yaml`, "utf8")).toBe("max_turns: 3\n");
    expect(readFileSync(`${dir}/agents/health.md`, "utf8")).toBe("Mine.");
    expect(initProject({ dir, env: {} }).created).toEqual([]);
  });

  it.each([
    [{ provider: "antropic", model: "m" }, 'Did you mean "anthropic"?'],
    [{ provider: "openai" }, "Name a model"],
    [{ provider: "openai-compatible", model: "m" }, "needs a base URL"],
    [{ provider: "openai", model: "m", baseUrl: "http://u:p@example.test" }, "holds a password"],
    [{ channel: "telegram", recipients: "me" }, "expected a chat id"],
    [{ channel: "fax" }, "The channels are"],
  ])("writes nothing for %j", (choices, message) => {
    const dir = scratchDir();

    expect(() => initProject({ dir, ...choices })).toThrow(message);
    expect(existsSync(`${dir}/watchd.yaml`)).toBe(false);
  });
});

describe("addAgent", () => {
  it.each(["uptime", "007", "null"])("writes a manual, gated agent named %s", (name) => {
    const dir = scratchDir();

    expect(addAgent(dir, name)).toBe(`${dir}/agents/${name}.md`);
    expect(read(dir).agents).toMatchObject([{ name, schedule: undefined, authority: "propose" }]);
  });

  it.each([
    ["../up", "cannot be used"],
    ["_draft", "cannot be used"],
    ["lua", "name of a command"],
    ["old", "already exists"],
    ["Uptime", "already exists"],
  ])("refuses %s", (name, message) => {
    const dir = scratchDir({ "agents/old.md": "---\nname: uptime\n---\nLook." });

    expect(() => addAgent(dir, name)).toThrow(message);
  });
});
