import { scratchDir } from "@watch/testing/scratch";
import { expect, it } from "vitest";
import { createCapabilities, parseArguments } from "../src/index.js";

const readFile = () =>
  createCapabilities({ readRoot: scratchDir() }).find(({ name }) => name === "read_file");

it.each([[["a", null, 5]], [[{ path: "a", limit: 5 }]], [["a", { limit: 5 }]], [["a", [], 5]]])(
  "reads %j alike",
  (values) => {
    expect(parseArguments(readFile(), values)).toEqual({ path: "a", limit: 5 });
  },
);

it.each([[[]], [[5]], [["a", 0]], [["a", { lines: 5 }]], [["a", 1, 2, 3]]])(
  "answers %j with the signature",
  (values) => {
    expect(() => parseArguments(readFile(), values)).toThrow("read_file(path, offset?, limit?)");
  },
);
