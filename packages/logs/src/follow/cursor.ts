import { z } from "zod";
import { savedLearningSchema } from "../group/learned.js";

const fingerprintSchema = z.object({ bytes: z.int().min(0), hash: z.string() });

const markSchema = z.object({
  path: z.string(),
  inode: z.number(),
  /** Everything before it has been seen. In bytes after decompression. */
  offset: z.int().min(0),
  lines: z.int().min(0).optional(),
  /** The start of the content, and the bytes before `offset`. They outlive names and inodes. */
  head: fingerprintSchema,
  tail: fingerprintSchema,
  /** The size of an archive that has been seen to its end. */
  archiveBytes: z.int().optional(),
  /** While the file is of this version, it holds nothing new. */
  version: z.string().optional(),
});

const cursorSchema = z.object({
  version: z.literal(1),
  /** When its run first looked, in epoch milliseconds. */
  at: z.number(),
  /** Every file that these matched has a mark, so a match without one is new. */
  patterns: z.array(z.string()),
  marks: z.array(markSchema),
  /** The position of the last message seen, by `journal:` or `docker:` source. */
  streams: z.record(z.string(), z.string()).optional(),
  learned: savedLearningSchema.optional(),
});

export type Fingerprint = z.infer<typeof fingerprintSchema>;

/** How far one file has been read. */
export type Mark = z.infer<typeof markSchema>;

export type Cursor = Omit<z.infer<typeof cursorSchema>, "version">;

export function encodeCursor(cursor: Cursor): string {
  return JSON.stringify({ version: 1, ...cursor });
}

/** Gives nothing for a cursor that is damaged or of another version. */
export function decodeCursor(text: string): Cursor | undefined {
  try {
    return cursorSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
