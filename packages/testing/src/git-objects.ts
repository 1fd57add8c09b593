import { createHash } from "node:crypto";

export interface TreeFile {
  content: string | Buffer;
  /** 100644 file, 100755 executable, 120000 symlink, 160000 submodule. */
  mode: string;
}

/** Every file below a folder, by path. */
export type Tree = Record<string, TreeFile>;

export interface Commit {
  message: string;
  tree: string;
  parents: string[];
}

function store<Value>(objects: Map<string, Value>, value: Value): string {
  const sha = createHash("sha1").update(JSON.stringify(value)).digest("hex");

  objects.set(sha, value);

  return sha;
}

/** Git's objects in memory. As in git, the same content has the same name. */
export class GitObjects {
  readonly blobs = new Map<string, Buffer>();
  readonly trees = new Map<string, Tree>();
  readonly commits = new Map<string, Commit>();

  addTree(tree: Tree): string {
    const sorted = Object.entries(tree).sort(([left], [right]) => (left < right ? -1 : 1));

    return store(this.trees, Object.fromEntries(sorted));
  }

  addCommit(commit: Commit): string {
    return store(this.commits, commit);
  }

  filesAt(commitSha = ""): Tree {
    return this.trees.get(this.commits.get(commitSha)?.tree ?? "") ?? {};
  }

  /** One level of a tree, as GitHub lists it. */
  list(tree: Tree): object[] {
    const names = new Set(Object.keys(tree).map((path) => path.replace(/\/.*/, "")));

    return [...names].map((name) => {
      const file = tree[name];

      if (file) {
        const bytes = Buffer.from(file.content);
        const type = file.mode === "160000" ? "commit" : "blob";

        return {
          path: name,
          mode: file.mode,
          type,
          size: bytes.length,
          sha: store(this.blobs, bytes),
        };
      }

      const below = Object.entries(tree)
        .filter(([path]) => path.startsWith(`${name}/`))
        .map(([path, entry]) => [path.slice(name.length + 1), entry]);

      return {
        path: name,
        mode: "040000",
        type: "tree",
        sha: this.addTree(Object.fromEntries(below)),
      };
    });
  }
}
