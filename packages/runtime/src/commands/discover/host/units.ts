import { basename, delimiter } from "node:path";
import { globSync } from "tinyglobby";
import { isWithin, textAt } from "./reading.js";

export interface Unit {
  name: string;
  /** The files that take its output. With none, it goes to the journal. */
  outputFiles: string[];
  envFiles: string[];
}

const UNIT_DIRS = ["/etc/systemd/system", "/run/systemd/system", "/usr/lib/systemd/system"];

function valuesOf(text: string, keys: string): string[] {
  const settings = text.matchAll(new RegExp(`^\\s*(?:${keys})\\s*=\\s*(.*)`, "gm"));

  return [...settings].map(([, value = ""]) => value.trim());
}

/** The services that start in the application's folder, or run something that lies in it. */
export function findUnits(root: string, unitPath: string | undefined): Unit[] {
  const dirs = unitPath ? unitPath.split(delimiter).filter(Boolean) : UNIT_DIRS;

  return dirs
    .flatMap((cwd) => globSync("*.service", { cwd, absolute: true }).sort())
    .flatMap((file) => {
      const dropIns = globSync("*.conf", { cwd: `${file}.d`, absolute: true }).sort();
      const text = [file, ...dropIns].map(textAt).join("\n").replaceAll("\\\n", " ");
      const commands = valuesOf(text, "WorkingDirectory|ExecStart").join(" ");
      const paths = commands.match(/\/[^\s"'=:;]+/g) ?? [];
      const name = basename(file).replace("@.", "@*.");

      if (!paths.some((path) => isWithin(root, path)) || name.startsWith("watchd")) {
        return [];
      }

      return {
        name,
        outputFiles: valuesOf(text, "StandardOutput|StandardError").flatMap(
          (target) => /^(?:file|append|truncate):(.+)/.exec(target)?.[1] ?? [],
        ),
        envFiles: valuesOf(text, "EnvironmentFile").map((path) => path.replace(/^-/, "")),
      };
    });
}
