import { execFile } from "node:child_process";
import { promisify } from "node:util";

const run = promisify(execFile);

/** What a model would write for one known format: find the errors, blank the numbers, count. */
const LUA_FILTER = `
  local counts = {}
  for block in host.read do
    if block == "" then break end
    for line in block:gmatch("[^\\n]+") do
      if line:find(".ERROR: ", 1, true) then
        local kind = line:sub(23):gsub("%d+", "N")
        counts[kind] = (counts[kind] or 0) + 1
      end
    end
  end
  return counts`;

const PHP_HOST = `
  [, $path, $filter] = $argv;
  $startedAt = hrtime(true);
  $file = fopen($path, "r");
  $sandbox = new LuaSandbox();
  $sandbox->setMemoryLimit(32 * 1024 * 1024);
  $sandbox->registerLibrary("host", ["read" => fn () => [fread($file, 1024 * 1024) . fgets($file)]]);
  [$counts] = $sandbox->loadString($filter)->call();
  echo $counts ? (hrtime(true) - $startedAt) / 1e6 : "no errors found";`;

export async function hasLuaSandbox(): Promise<boolean> {
  const modules = await run("php", ["-m"]).catch(() => undefined);

  return modules?.stdout.includes("luasandbox") ?? false;
}

export async function luaFilterMs(path: string): Promise<number> {
  const { stdout } = await run("php", ["-r", PHP_HOST, "--", path, LUA_FILTER]);

  return Number(stdout);
}
