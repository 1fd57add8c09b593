import type { Level } from "../levels.js";
import {
  broaderKindOf,
  catchAllKindOf,
  type Kind,
  kindOf,
  openingOf,
  outlineOf,
  type Saying,
} from "./kind.js";

const MAX_EXACT_KINDS = 5000;
const MAX_BROAD_KINDS = 1000;
const MAX_REMEMBERED_CHARS = 1_000_000;

/** The kinds of one level. Each level has its own, so that chatter cannot crowd out an error. */
export class KindsOfLevel {
  readonly #exact = new Map<string, Kind>();
  readonly #broad = new Map<string, Kind>();
  readonly #byOutline = new Map<string, Kind>();
  readonly #exactOpenings = new Set<string>();
  readonly #catchAll: Kind;
  #rememberedChars = 0;

  constructor(private readonly level: Level) {
    this.#catchAll = catchAllKindOf(level);
  }

  /** Some entries were given a broader kind, because there were too many. */
  get hasOverflowed(): boolean {
    return this.#broad.size > 0;
  }

  /** Gives one object for each kind. */
  of(saying: Saying): Kind {
    if (this.#exact.size < MAX_EXACT_KINDS) {
      const outline = outlineOf(saying);

      return this.#byOutline.get(outline) ?? this.#exactKindOf(saying, outline);
    }

    // A flood must be cheap, so from here on no template is worked out.
    const opening = openingOf(saying);
    const known = this.#exactOpenings.has(opening) && this.#byOutline.get(outlineOf(saying));

    return known || this.#broadKindOf(opening);
  }

  #exactKindOf(saying: Saying, outline: string): Kind {
    const found = kindOf(saying);
    const kind = this.#exact.get(found.key) ?? found;

    // A kind's first outline is always kept, so that it is still recognised after an overflow.
    if (kind === found || this.#rememberedChars < MAX_REMEMBERED_CHARS) {
      this.#rememberedChars += kind === found ? 0 : outline.length;
      this.#byOutline.set(outline, kind);
      this.#exactOpenings.add(openingOf(saying));
    }

    this.#exact.set(kind.key, kind);

    return kind;
  }

  #broadKindOf(opening: string): Kind {
    if (!this.#broad.has(opening) && this.#broad.size < MAX_BROAD_KINDS) {
      this.#broad.set(opening, broaderKindOf(this.level, opening));
    }

    return this.#broad.get(opening) ?? this.#catchAll;
  }
}
