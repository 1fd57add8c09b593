import { expect, it } from "vitest";
import { createWorld, inTurn } from "./world.js";

async function replyTo(lua: string) {
  const files = { "a.txt": "first", "big.txt": "word ".repeat(20_000) };
  const world = await createWorld({ files, model: inTurn(lua) });

  await world.watch.ask("Look.");

  return world.model.requests[1].lastToolResult;
}

it("shows the last call's result when a script forgets to return it", async () => {
  expect(await replyTo('function() watch.read_file("a.txt") end')).toMatch(/a\.txt.*gave:\nfirst$/);
  expect((await replyTo('watch.read_file("big.txt")')).length).toBeLessThan(8200);
});

it("shows only what a script chose to return or print", async () => {
  expect(await replyTo('watch.read_file("a.txt") return 7')).toBe("7");
  expect(await replyTo('watch.read_file("a.txt") print(7)')).toBe("Printed:\n7");
});

it("ends a script's error with what to do next", async () => {
  expect(await replyTo("this is not Lua")).toMatch(/^Error: .*call run_lua again\.$/s);
});
