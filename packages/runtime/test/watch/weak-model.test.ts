import { expect, it } from "vitest";
import { createWorld, inTurn } from "./world.js";

async function replyTo(lua: string) {
  const files = { "a.txt": "first", "big.txt": "word ".repeat(20_000) };
  const world = await createWorld({ files, model: inTurn(lua) });

  await world.watch.ask("Look.");

  return world.model.requests[1].lastToolResult;
}

it.each([
  ['watch.read_file("a.txt")', "To see a result, return it"],
  ["function() return 1 end", "without function"],
  ["```lua\nreturn 1\n```", "without a markdown fence"],
  ["local watch = require('watch')", "no io, require"],
])("runs %j as it is, and says how to mend it", async (lua, hint) => {
  expect(await replyTo(lua)).toContain(hint);
});

it("cuts a long result", async () => {
  expect((await replyTo('return watch.read_file("big.txt")')).length).toBeLessThan(8200);
});

it("shows only what a script chose to return or print", async () => {
  expect(await replyTo('watch.read_file("a.txt") return 7')).toBe("7");
  expect(await replyTo('watch.read_file("a.txt") print(7)')).toBe("Printed:\n7");
});

it("ends a script's error with what to do next", async () => {
  expect(await replyTo("this is not Lua")).toMatch(/^Error: .*call run_lua again\.$/s);
});
