import { scratchDir } from "@watch/testing/scratch";
import { expect, it } from "vitest";
import { z } from "zod";
import { createCapabilities, parseArguments } from "../src/index.js";

const readFile = () =>
  createCapabilities({ readRoot: scratchDir() }).find(({ name }) => name === "read_file");

it.each([
  [["a", null, 5]],
  [[{ path: "a", limit: 5 }]],
  [["a", { limit: 5 }]],
  [["a", [], 5]],
  [["a", null, "5"]],
  [["a", { limit: 5.5 }]],
])("reads %j alike", (values) => {
  expect(parseArguments(readFile(), values)).toEqual({ path: "a", limit: 5 });
});

it.each([[[]], [[true]], [["a", -1]], [["a", "five"]], [["a", { lines: 5 }]], [["a", 1, 2, 3]]])(
  "answers %j with the signature",
  (values) => {
    expect(() => parseArguments(readFile(), values)).toThrow("read_file(path, offset?, limit?)");
  },
);

it("takes a number for text, and names an argument that is nil", () => {
  expect(parseArguments(readFile(), [404])).toEqual({ path: "404" });
  expect(() => parseArguments(readFile(), [null, 5])).toThrow("path: is missing or nil");
});

it.each([[["a", []]], [[{ text: "a", filter: [] }]]])(
  "takes the empty table in %j for a record",
  (values) => {
    const args = z.object({ text: z.string(), filter: z.record(z.string(), z.string()) });

    expect(parseArguments({ name: "search", args }, values)).toEqual({ text: "a", filter: {} });
  },
);
