import { type Level, rankOf } from "../levels.js";
import { type Kind, keyOf } from "./kind.js";
import type { Learned, RecentKind } from "./learned.js";
import { fixedWordsOf } from "./template.js";

// Nothing marks `ann` in "Could not greet ann" as a value, until other names stand in its place.
// Kinds that differ in one such place are a family, and enough of them become one kind.

const MIN_MEMBERS = 5;
const MAX_TEMPLATE_CHARS = 300;
const MIN_WORDS_BESIDE_PLAIN = 2;

const QUOTED = String.raw`(?<!\w)(?:'[^']{1,80}'|"[^"]{1,80}"|\x60[^\x60]{1,80}\x60)`;
const PLAIN = String.raw`(?<=[ =([])(?<!\b(?:to|not|cannot) )\p{L}[\p{Ll}_-]*(?=[ ,;)\]]|[.:!](?: |$)|$)`;
/** A capital would make it the subject of the sentence, such as `Redis`, and no value. */
const FIRST = String.raw`^\p{Ll}[\p{Ll}_-]*(?=:? )`;
const VALUE = new RegExp(`(${QUOTED})|${PLAIN}|${FIRST}`, "gu");

/** After these comes a name in the code or the schema, and each such name is a fault of its own. */
const CODE_CUE =
  /(?:table|column|relation|reading|property|attribute|method|module|named?|class|function|variable|constraint|index|KeyError:) $/i;

/** Each job that goes well is followed by itself, so that it is missed when it stops. */
const JOB_CUE = /\b(?:(?:job|task|command)[:= ]+|CMD )[([]?$/i;

export interface LeveledKind extends Kind {
  level: Level;
}

/** The template of each family that the kind could belong to. */
function familiesOf({ template, level }: LeveledKind): string[] {
  if (template.length > MAX_TEMPLATE_CHARS) {
    return [];
  }

  const words = fixedWordsOf(template).split(" ").length;
  const isRoutine = rankOf(level) < rankOf("warning");
  const families: string[] = [];

  for (const { 0: value, 1: quoted, index } of template.matchAll(VALUE)) {
    const before = template.slice(0, index);

    // The word is the subject of a short message, such as "payments is down" or "Nightly backup ended".
    const hasEnoughWords = words > MIN_WORDS_BESIDE_PLAIN + Number(index === 0 || isRoutine);
    const cue = before.slice(-12);
    const isName = CODE_CUE.test(cue) || (isRoutine && JOB_CUE.test(cue));

    if ((quoted || hasEnoughWords) && !isName) {
      families.push(`${before}<*>${template.slice(index + value.length)}`);
    }
  }

  return families;
}

function familyKindOf(level: Level, template: string): Kind {
  return { key: keyOf(level, [fixedWordsOf(template)]), template };
}

/** The keys that the kind would have in each family. */
export function familyKeysOf(kind: LeveledKind): string[] {
  return familiesOf(kind).map((template) => familyKindOf(kind.level, template).key);
}

export interface Family extends Kind {
  /** The keys that its members have on their own. */
  memberKeys: string[];
}

/** Gives the family of each kind that has one, by the kind's key, and updates `learned`. */
export function findFamilies(
  kinds: readonly LeveledKind[],
  learned: Learned,
  now: number,
): Map<string, Family> {
  const all = new Map([...learned.recent.values(), ...kinds].map((kind) => [kind.key, kind]));
  const members = new Map<string, LeveledKind[]>();

  for (const kind of all.values()) {
    for (const template of familiesOf(kind)) {
      const id = `${kind.level} ${template}`;

      members.get(id)?.push(kind) ?? members.set(id, [kind]);
    }
  }

  const byKey = new Map<string, Family>();
  const known = [...members].filter(([id]) => learned.families.has(id));
  const large = [...members].filter(([, { length }]) => length >= MIN_MEMBERS);

  for (const [id, candidates] of [...known, ...large]) {
    const free = candidates.filter(({ key }) => !byKey.has(key));
    const level = free[0]?.level;

    if (level && (learned.families.delete(id) || free.length >= MIN_MEMBERS)) {
      const memberKeys = free.map(({ key }) => key);
      const family = { ...familyKindOf(level, id.slice(level.length + 1)), memberKeys };

      learned.families.add(id);

      for (const key of memberKeys) {
        byKey.set(key, family);
      }
    }
  }

  rememberLoners(kinds, byKey, learned.recent, now);

  return byKey;
}

/** Trouble with one new value in each run is found to be a family after a few runs. */
function rememberLoners(
  kinds: readonly LeveledKind[],
  families: ReadonlyMap<string, Family>,
  recent: Map<string, RecentKind>,
  at: number,
): void {
  for (const { key, level, template } of kinds) {
    recent.delete(key);

    const isTrouble = rankOf(level) >= rankOf("warning");

    if (isTrouble && !families.has(key) && template.length <= MAX_TEMPLATE_CHARS) {
      recent.set(key, { key, level, template, at });
    }
  }
}
