import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FILES_PER_FOLDER = 50;
const FUNCTIONS_PER_FILE = 20;
const NOUNS = ["order", "invoice", "customer", "basket", "parcel", "coupon", "report"];

function functionText(file: number, index: number): string {
  const noun = NOUNS[(file + index) % NOUNS.length];

  return `export async function load_${noun}_${file}_${index}(id, options = {}) {
  const rows = await database.select("${noun}s").where({ id }).limit(${index + 1});

  return rows.map((row) => ({ ...row, total: row.price * row.quantity }));
}
`;
}

/** One file in ten has a line that the mask must judge, and one in a hundred has a match. */
function fileText(file: number): string {
  const parts = Array.from({ length: FUNCTIONS_PER_FILE }, (_, index) => functionText(file, index));

  if (file % 10 === 0) {
    parts.push(
      file % 20 === 0 ? `const password = "plum-otter-${file}";` : "const token = next();",
    );
  }

  if (file % 100 === 0) {
    parts.push(`throw new RefundError("code ${file}");`);
  }

  return parts.join("\n");
}

/** Source files of about 4 KB each. */
export function writeTree(dir: string, fileCount: number): void {
  for (let file = 0; file < fileCount; file += 1) {
    const folder = join(dir, `module-${Math.floor(file / FILES_PER_FOLDER)}`);

    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file-${file}.js`), fileText(file));
  }
}
