import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { startFakeTelegram } from "@watch/testing/telegram";
import { expect, onTestFinished, test } from "vitest";
import { BIN, createProject, until } from "./watchd.js";

const SECRET = "Zq81xK0pLm42vB7tRw";
const LIST_FUNCTIONS =
  'local names = {} for name in pairs(watch) do names[#names + 1] = name end return table.concat(names, " ")';
const NOTES = ["report", "write_file", "finding", "resolve", "all_clear"];
const NEVER = ["remember", "exec", "edit_file", "open_pr"];

async function connect(setup = {}, ...flags: string[]) {
  const project = await createProject(setup);
  const client = new Client({ name: "test", version: "1" });
  const errors: Error[] = [];

  client.onerror = (error) => errors.push(error);
  onTestFinished(() => client.close());

  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [BIN, "-C", project.dir, "mcp", ...flags],
      env: project.env,
    }),
  );

  async function lua(code: string) {
    const { content, isError } = await client.callTool({ name: "run_lua", arguments: { code } });

    return { text: content[0].text as string, isError };
  }

  return { project, client, errors, lua };
}

function request(id: number, code: string) {
  const params = { name: "run_lua", arguments: { code } };

  return `${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params })}\n`;
}

test("offers and describes the read functions alone, and keeps no run", async () => {
  const { project, client, lua } = await connect();
  const { tools } = await client.listTools();
  const names = (await lua(LIST_FUNCTIONS)).text.split(" ");
  const described = [...tools[0].description.matchAll(/^watch\.(\w+)\(/gm)].map(([, name]) => name);

  expect(tools).toMatchObject([{ name: "run_lua", annotations: { readOnlyHint: true } }]);
  expect(names).toEqual(expect.arrayContaining(["read_file", "logs", "json_encode"]));
  expect(names.filter((name) => [...NOTES, ...NEVER].includes(name))).toEqual([]);
  expect(described.sort()).toEqual(names.sort());
  expect(await project.json("logs")).toEqual([]);
});

test("masks, caps and audits, and prints nothing but protocol", async () => {
  const files = { ".env": `API_TOKEN=${SECRET}\n`, "app.log": `ERROR token ${SECRET} refused\n` };
  const { project, errors, lua } = await connect({ files });

  expect((await lua('print("hi") return watch.read_file("app.log")')).text).toMatch(
    /token \[masked\] refused[\s\S]*hi/,
  );
  expect((await lua('return watch.read_file(".env")')).text).toContain("Calls that failed");
  expect((await lua('return watch.logs("*.log", {since="last_run"}).total')).text).toBe("1");
  expect((await lua('return watch.logs("*.log", {since="last_run"}).total')).text).toBe("1");
  expect(await lua('error("boom")')).toEqual({
    text: expect.stringContaining("boom"),
    isError: true,
  });

  const { text } = await lua('return ("x"):rep(100000)');

  expect(text.length).toBeLessThan(9000);
  expect(text).toContain("truncated");

  const audit = readdirSync(join(project.dir, ".watchd/logs"))
    .map((file) => project.read(`.watchd/logs/${file}`))
    .join("");
  const events = audit
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

  expect(events.filter(({ type }) => type === "script_started")).toHaveLength(6);
  expect(events).toContainEqual(
    expect.objectContaining({ agent: "mcp", name: "read_file", args: "path=.env", ok: false }),
  );
  expect(audit).not.toContain(SECRET);
  expect(errors).toEqual([]);
});

test("obeys a kill switch that is set while it serves", async () => {
  const { project, lua } = await connect();

  project.write({ "watchd.yaml": "tools: { read_file: false }\n" });

  expect((await lua("return type(watch.read_file)")).text).toBe("nil");
});

test("--notes adds the note functions, and keeps what they note", async () => {
  const telegram = await startFakeTelegram();
  const reporting = {
    telegram: { bot_token: telegram.botToken, recipients: "7", api_root: telegram.apiRoot },
  };

  onTestFinished(() => telegram.close());

  const { project, client, lua } = await connect({ settings: { reporting } }, "--notes");
  const [tool] = (await client.listTools()).tools;
  const names = (await lua(LIST_FUNCTIONS)).text.split(" ");

  await lua('return watch.finding{key="disk", title="The disk is full", severity="major"}');

  expect(tool.annotations).toBeUndefined();
  expect(tool.description).toContain("watch.finding(");
  expect(names.filter((name) => [...NOTES, ...NEVER].includes(name)).sort()).toEqual(
    NOTES.toSorted(),
  );
  expect(await project.json("findings")).toMatchObject([{ key: "disk" }]);
  expect(telegram.messages).toMatchObject([{ text: expect.stringContaining("The disk is full") }]);
});

test.each(["the client goes", "SIGTERM comes"])(
  "exits in the middle of a script when %s",
  async (ending) => {
    const project = await createProject({ settings: { sandbox: { cpu_limit: 300 } } });
    const { child, output, ended } = project.start("mcp");

    child.stdin.write(request(1, "return 6 * 7") + request(2, "while true do end"));
    await until(() => expect(output.stdout).toContain('"42"'));

    if (ending === "SIGTERM comes") {
      child.kill("SIGTERM");
    } else {
      child.stdin.end();
    }

    expect(await ended).toMatchObject({ code: 0, stderr: "" });
  },
);

test("keeps wrong settings off stdout", async () => {
  const project = await createProject({ files: { "watchd.yaml": "modle: x\n" } });

  expect(await project.watchd("mcp")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("modle"),
  });
});
