import { serveOnLoopback } from "@watch/testing/loopback";
import { describe, expect, it, onTestFinished } from "vitest";
import { createProject, until } from "./watchd.js";

describe("watchd ui", () => {
  it("prints its URL first, serves it to a plain fetch, and stops at a signal", async () => {
    const { child, output, ended } = (await createProject()).start("ui", "--port", "0");

    await until(() => expect(output.stdout).toContain("\n"));

    const url = new URL(output.stdout.split("\n")[0]);

    expect(url.hostname).toBe("127.0.0.1");
    expect(await (await fetch(url)).text()).toContain("Spent today");
    expect((await fetch(url.origin)).status).toBe(401);

    child.kill("SIGINT");

    expect((await ended).code).toBe(0);
  });

  it("prints one JSON value under --json", async () => {
    const { child, output, ended } = (await createProject()).start("--json", "ui", "--port", "0");

    await until(() => expect(output.stdout).toContain("}"));
    child.kill("SIGTERM");

    expect(JSON.parse((await ended).stdout)).toEqual({ url: expect.stringContaining("?token=") });
  });

  it("names a port that it cannot use", async () => {
    const { watchd } = await createProject();
    const taken = await serveOnLoopback(() => {});

    onTestFinished(taken.close);

    expect(await watchd("ui", "--port", String(taken.port))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("in use"),
    });
    expect(await watchd("ui", "--port", "70000")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("70000"),
    });
  });
});
