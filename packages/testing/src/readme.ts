import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";

/**
 * Runs the first `js` block of a README against the built package and gives what it printed.
 * The process has to end by itself. `env` is all that it gets besides PATH.
 */
export async function runReadmeExample(
  packageUrl: URL,
  env: Record<string, string> = {},
): Promise<string> {
  const readme = readFileSync(new URL("README.md", packageUrl), "utf8");
  const example = /^```js\n(.*?)^```$/ms.exec(readme)?.[1];

  if (!example) {
    throw new Error(`The README in ${packageUrl} has no js example.`);
  }

  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--input-type=module", "--eval", example],
    { cwd: packageUrl, env: { PATH: process.env.PATH, ...env } },
  );

  return stdout;
}
