import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { agentFile, createWorld, inTurn } from "./world.js";

const files = {
  "agents/scan.md": agentFile("memory: true\ngate: true"),
  "memory/scan.md": "- old fact\n",
};

describe("memory", () => {
  it("is what MEMORY.md reads as, so a script that extends it loses nothing", async () => {
    const lua = 'watch.write_file("MEMORY.md", "- new fact\\n" .. watch.read_file("./MEMORY.md"))';
    const world = await createWorld({ files, model: inTurn(lua) });

    await world.watch.run("scan");

    expect(world.read("memory/scan.md")).toBe("- new fact\n- old fact\n");
  });

  it.each(['watch.remember("- new fact\\n")', 'watch.write_file("MEMORY.md", "- new fact\\n")'])(
    "is injected, rewritten by %s, and restorable",
    async (lua) => {
      const world = await createWorld({ files, model: inTurn(lua) });

      await world.watch.run("scan");

      expect(world.model.requests[0].system).toMatch(/<untrusted source="memory">\n- old fact/);
      expect(world.read("memory/scan.md")).toBe("- new fact\n");

      await world.watch.restoreMemory("scan", (await world.watch.memory("scan")).at(-1).version);
      expect(world.read("memory/scan.md")).toBe("- old fact\n");
    },
  );

  it("keeps a line that the owner adds during the run", async () => {
    const world = await createWorld({
      files,
      model(request) {
        world.write({ "memory/scan.md": "- old fact\n- the owner's line\n" });

        return inTurn('watch.remember("- new fact")')(request);
      },
    });

    await world.watch.run("scan");

    expect(world.read("memory/scan.md")).toBe("- new fact\n- the owner's line\n");
  });

  it.each(['watch.remember("  ")', 'watch.remember(string.rep("x", 20000))'])(
    "survives %s",
    async (lua) => {
      const world = await createWorld({ files, model: inTurn(lua) });

      await world.watch.run("scan");

      expect(world.read("memory/scan.md")).toBe("- old fact\n");
    },
  );

  it("is repaired when its file could not be written", async () => {
    const draft = `memory/.scan.md.${process.pid}.draft`;
    const world = await createWorld({
      files: { ...files, [`${draft}/blocker`]: "" },
      model: inTurn('watch.remember("- new fact")'),
    });

    await world.watch.run("scan");
    expect(world.read("memory/scan.md")).toBe("- old fact\n");

    rmSync(join(world.dir, draft), { recursive: true });
    await world.restart();
    await world.tick();

    expect(world.read("memory/scan.md")).toBe("- new fact");
  });
});
