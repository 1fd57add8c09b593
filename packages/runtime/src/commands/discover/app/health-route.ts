import { dirname } from "node:path";
import { globSync } from "tinyglobby";
import { textAt } from "../host/reading.js";

/** Where Django, Rails, Laravel and small Node, Python or Go servers declare their top routes. */
const ROUTE_FILES = [
  "{,*/}urls.py",
  "config/routes.rb",
  "{bootstrap/app,routes/web}.php",
  "{,src/,app/}{app,main,server,index}.{js,mjs,cjs,ts,py,go}",
];

/** A router or a blueprint may be mounted under any prefix. */
const ROUTE =
  /^(?!\s*(?:#|\/\/|@?(?:\w*[rR]outer|\w*bp|\w*blueprint|api|v\d)\.)).*?(?:\b(?:path|get|GET|route|HandleFunc)\s*\(?|\bhealth:)\s*["'](?:GET )?\/?((?:api\/)?(?:healthz?|up)\/?)["']/m;

/** The path of the application's own health page. It costs the least, and needs no login. */
export function findHealthRoute(root: string): string | undefined {
  const route = globSync(ROUTE_FILES, { cwd: root, absolute: true })
    .sort()
    // An app's own `urls.py` is mounted under a prefix that only the project's knows.
    .filter((file) => !file.endsWith("urls.py") || isProjectFolder(file))
    .map((file) => ROUTE.exec(textAt(file))?.[1])
    .find(Boolean);

  return route && `/${route}`;
}

function isProjectFolder(urlsFile: string): boolean {
  return (
    globSync(["settings.py", "settings/*.py", "wsgi.py"], { cwd: dirname(urlsFile) }).length > 0
  );
}
