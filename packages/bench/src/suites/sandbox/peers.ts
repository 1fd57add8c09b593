import { execFileSync, spawnSync } from "node:child_process";
import { getQuickJS, Scope } from "quickjs-emscripten";
import { LuaFactory } from "wasmoon";
import { median } from "../../timing.js";
import type { Workload } from "./workloads.js";

const MEMORY_BYTES = 32 * 1024 * 1024;

/** Runs a workload in a fresh VM and gives its result. */
export type Runner = (workload: Workload) => unknown;

/** With its defaults. Its limits of time and memory stay off, since they would slow it. */
export function stockWasmoon(): Runner {
  const factory = new LuaFactory();

  return async ({ input, lua }) => {
    const engine = await factory.createEngine();

    try {
      engine.global.set("input", input);
      engine.global.set("echo", (value: unknown) => value);

      return await engine.doString(lua);
    } finally {
      engine.global.close();
    }
  };
}

export async function quickJs(): Promise<Runner> {
  const module = await getQuickJS();

  return ({ input, javascript }) =>
    Scope.withScope((scope) => {
      const context = scope.manage(module.newContext());
      const evaluate = (code: string) => scope.manage(context.unwrapResult(context.evalCode(code)));

      context.runtime.setMemoryLimit(2 * MEMORY_BYTES);

      const echo = scope.manage(context.newFunction("echo", (value) => value.dup()));
      const data =
        typeof input === "string"
          ? scope.manage(context.newString(input))
          : evaluate(JSON.stringify(input));

      context.setProp(context.global, "echo", echo);
      context.setProp(context.global, "input", data);

      return context.getNumber(evaluate(javascript));
    });
}

const PHP_SCRIPT = `
  ["input" => $input, "lua" => $lua, "rounds" => $rounds] = json_decode(stream_get_contents(STDIN), true);
  if (is_array($input)) $input = array_combine(range(1, count($input)), $input);
  for ($round = 0; $round <= $rounds; $round++) {
    $start = hrtime(true);
    $vm = new LuaSandbox();
    $vm->setMemoryLimit(${MEMORY_BYTES});
    $vm->setCPULimit(10);
    $echo = $vm->wrapPhpFunction(fn($value) => [$value]);
    [$value] = $vm->loadString("local input, echo = ... " . $lua)->call($input, $echo);
    unset($vm, $echo);
    $samplesMs[] = (hrtime(true) - $start) / 1e6;
  }
  echo json_encode(["value" => $value, "samplesMs" => array_slice($samplesMs, 1)]);`;

export function hasLuasandbox(): boolean {
  return spawnSync("php", ["--ri", "luasandbox"]).status === 0;
}

/** Timed inside PHP, so that starting PHP does not count against it. */
export function timeLuasandbox(workload: Workload, rounds: number): { value: unknown; ms: number } {
  const printed = execFileSync("php", ["-d", "memory_limit=1G", "-r", PHP_SCRIPT], {
    input: JSON.stringify({ input: workload.input, lua: workload.lua, rounds }),
    encoding: "utf8",
  });
  const { value, samplesMs } = JSON.parse(printed);

  return { value, ms: median(samplesMs) };
}
