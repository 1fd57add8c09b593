import { describe, expect, it } from "vitest";
import { defineCapability, z } from "../../src/index.js";
import { agentFile, createWorld, inTurn } from "./world.js";

const SECRET = "plum-otter-4471";
const files = { ".env": `DB_PASSWORD=${SECRET}\n`, "agents/fix.md": agentFile("gate: true") };

function capability(fields) {
  const base = { name: "own", description: "Ours.", args: z.object({}), effect: "read" };

  return { capabilities: [defineCapability({ ...base, ...fields })] };
}

describe("an embedder's capability", () => {
  it("is masked before the script sees its result, by value and by field name", async () => {
    const world = await createWorld({
      files,
      options: capability({ handler: () => ({ note: SECRET, password: "wren-acorn-9902" }) }),
    });
    const { value } = await world.watch.lua(
      "local v = watch.own() return {v.note:upper(), v.password}",
    );

    expect(value).toEqual(["[MASKED]", "[masked]"]);
  });

  it("may return what a database driver does", async () => {
    const world = await createWorld({
      options: capability({ handler: () => ({ id: 2n ** 60n, at: new Date(0) }) }),
    });

    expect((await world.watch.lua("return watch.own()")).value).toEqual({
      id: "1152921504606846976",
      at: "1970-01-01T00:00:00.000Z",
    });
  });

  it("is masked in a plan's preview and result", async () => {
    const world = await createWorld({
      files,
      model: inTurn("watch.own()"),
      options: capability({
        effect: "act",
        preview: () => ({ format: "command", text: `restart --with ${SECRET}` }),
        handler: () => `used ${SECRET}`,
      }),
    });
    const run = await world.watch.approve((await world.watch.run("fix")).id);

    expect(run.status).toBe("success");
    expect(JSON.stringify([run, world.messages()])).not.toContain(SECRET);
  });
});

describe("an embedder's reporters", () => {
  it("cannot share a name, since messages are stored under it", async () => {
    const pager = { name: "pager", send: async () => undefined };

    await expect(createWorld({ options: { reporters: [pager, pager] } })).rejects.toMatchObject({
      code: "usage",
    });
  });
});
