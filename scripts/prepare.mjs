// Makes the repository itself installable, as with `npm install git+…`. The built CLI and the
// locked versions of all that it needs go into dist/cli, which is the root package's only content.
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";

const { env } = process;

/** How to reach the registry. The rest, such as `global` and `force`, is meant for the outer install. */
const KEPT_NPM_SETTING =
  /^npm_config_(.*(registry|proxy|auth).*|(user|global)config|ca|cafile|cache)$/i;

/** `pnpm install`, or an `npm install` of the clone's own dependencies: neither needs dist/cli. */
function isWorkspaceInstall() {
  const isHere = resolve(env.INIT_CWD ?? "") === resolve(import.meta.dirname, "..");
  const isInstall = env.npm_command === "install" || env.npm_command === "ci";

  // In a git install npm first installs inside its clone, where an outer `--global` leaks in.
  const installsItself = env.npm_config_global && !env._PACOTE_NO_PREPARE_;

  return env.npm_execpath?.includes("pnpm") || (isHere && isInstall && !installsItself);
}

if (!isWorkspaceInstall()) {
  for (const name of Object.keys(env)) {
    if (/^npm_config_/i.test(name) && !KEPT_NPM_SETTING.test(name)) {
      delete env[name];
    }
  }

  // Imported only now, because it copies the environment.
  const { install, root, runTool } = await import("./workspace.mjs");
  const target = join(root, "dist", "cli");

  install();
  runTool("pnpm", ["--filter=@watch/cli...", "run", "build", "--no-dts", "--silent"]);
  rmSync(target, { recursive: true, force: true });

  // npm leaves symbolic and hard links out of a package, so every file is a plain copy.
  runTool("pnpm", [
    "--filter=@watch/cli",
    "--config.inject-workspace-packages=true",
    "--config.node-linker=hoisted",
    "--config.package-import-method=copy",
    "deploy",
    "--prod",
    target,
  ]);
}
