export interface DiscoverOptions {
  /** Default: the current folder. */
  dir?: string;
  /** Default: `process.env`. */
  env?: Record<string, string | undefined>;
  /** Keys of `watchd.yaml` that beat every other source. */
  settings?: Record<string, unknown>;
  /** Adds the proposals to `watchd.yaml`. */
  write?: boolean;
}

/** One entry of `watchd.yaml` that would put a part of the application under watch. */
export interface Proposal {
  setting: "urls" | "databases" | "redis" | "logs" | "extra_roots";
  /** For `databases` and `redis`, which name their entries. */
  name?: string;
  /** As it is written in the file. A secret is always a `${NAME}`. */
  value: string;
  why: string;
}

/** Something that belongs to the application, and cannot be watched as things are. */
export interface Obstacle {
  problem: string;
  remedy: string;
}

export interface Discovery {
  /** What the application is built on, such as `Laravel`. */
  stacks: string[];
  /** What is not watched yet. */
  proposals: Proposal[];
  obstacles: Obstacle[];
  /** Globs of the logs that health finds with no setting. */
  usualLogs: string[];
  /** The proposals as YAML. */
  settings: string;
  isWritten: boolean;
}
