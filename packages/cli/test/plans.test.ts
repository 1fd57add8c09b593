import { execOf, HIDDEN_CHARACTERS } from "@watch/testing/hidden-characters";
import { describe, expect, it } from "vitest";
import { agentFile, createProject, inTurn, until } from "./watchd.js";

const FIX = 'watch.exec("echo ran >> ran.txt") watch.edit_file("app.txt", "old", "new")';

async function proposed(lua = FIX, frontmatter = "") {
  const project = await createProject({
    files: { "agents/fix.md": agentFile(`gate: true\n${frontmatter}`), "app.txt": "old\n" },
    model: inTurn(lua, "This fixes it."),
    env: { USER: "sam" },
  });

  return { ...project, run: await project.json("run", "fix") };
}

describe("a plan", () => {
  it("is shown in full by pending, show and approve, and runs once", async () => {
    const { watchd, json, run, read } = await proposed();

    for (const args of [["pending"], ["show", run.id], ["approve", "fix_"]]) {
      const { code, stdout } = await watchd(...args);

      expect(code).toBe(0);
      expect(stdout).toMatch(/This fixes it.*│ echo ran >> ran.txt.*│ -old\n +│ \+new/s);
      expect(stdout).toContain(run.plan.effect);
    }

    expect(await watchd("approve", run.id)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("already approved by sam"),
    });
    expect([read("ran.txt"), read("app.txt")]).toEqual(["ran\n", "new\n"]);
    expect(await json("pending")).toEqual([]);
  });

  it("hides no character of a command, however long", async () => {
    const padding = "x".repeat(3000);
    const { watchd } = await proposed(
      `watch.exec("echo ${padding}\\r\\necho\\27[2K a\\u{202E}b\\u{200B}c")`,
    );

    expect((await watchd("pending")).stdout).toContain(
      `│ echo ${padding}<U+000D>\n   │ echo<U+001B>[2K a<U+202E>b<U+200B>c`,
    );
  });

  it("spells out what could hide a command, in pending and in approve", async () => {
    const { watchd } = await proposed(HIDDEN_CHARACTERS.map(([text]) => execOf(text)).join(" "));

    for (const args of [["pending"], ["approve", "fix_"]]) {
      const { stdout } = await watchd(...args);

      for (const [, shown] of HIDDEN_CHARACTERS) {
        const inAscii = shown.replace(/⟨(.*?)⟩/g, "<$1>");

        expect(stdout).toContain(`│ ${inAscii.replaceAll("\n", "\n   │ ")}\n`);
      }
    }
  });

  it("can be rejected, and then not approved", async () => {
    const { watchd, json, exists } = await proposed();

    expect(await json("reject", "fix_")).toMatchObject({ status: "rejected", outcome: "neutral" });
    expect((await watchd("approve", "fix_")).code).toBe(1);
    expect(exists("ran.txt")).toBe(false);
  });

  it("is superseded once the verifier passes", async () => {
    const { watchd, write, exists } = await proposed(FIX, "verify: test -f well.txt");

    write({ "well.txt": "" });

    expect(await watchd("approve", "fix_")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("nothing ran"),
    });
    expect(exists("ran.txt")).toBe(false);
  });

  it("exits 1 at its first failed call", async () => {
    const { watchd, exists } = await proposed(`watch.exec("exit 3") ${FIX}`);
    const { code, stdout } = await watchd("approve", "fix_", "--json");

    expect(code).toBe(1);
    expect(JSON.parse(stdout).status).toBe("error");
    expect(exists("ran.txt")).toBe(false);
  });

  it("says which calls ran when killed halfway, and never runs them again", async () => {
    const { start, watchd, json, run, read, exists } = await proposed(`
      watch.exec("echo one >> ran.txt")
      watch.exec("echo two >> ran.txt; while test -f app.txt; do sleep 0.2; done")
      watch.exec("touch three.txt")`);
    const approval = start("approve", run.id);

    await until(() => expect(read("ran.txt")).toContain("two"));
    approval.child.kill("SIGKILL");
    await approval.ended;

    const [execution] = await json("logs");

    expect(execution.status).toBe("interrupted");
    expect((await watchd("show", execution.id)).stdout).toMatch(
      /1\. exec ran.*2\. exec was started, and may or may not.*3\. exec did not run/s,
    );
    expect((await watchd("approve", run.id)).code).toBe(1);

    await watchd("up", "--once");

    expect(read("ran.txt")).toBe("one\ntwo\n");
    expect(exists("three.txt")).toBe(false);
  });
});
