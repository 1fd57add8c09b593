import type { Request } from "../parse/line.js";

export const OTHER_ROUTE = "(other)";
const ID = ":id";

const MAX_DEPTH = 6;
const MAX_SEGMENT_CHARS = 40;

/** For each outcome apart, so that a flood of missing pages cannot crowd out a real route. */
const MAX_ROUTES = { answered: 2000, refused: 300, failed: 300 };

/** A place with more different names below it than this holds items, not pages. */
const MAX_NAMES_IN_COLLECTION = 12;
const MAX_NAMES_ELSEWHERE = 100;

const METHOD = /^[A-Z]{0,10}$/;
const COLLECTION =
  /^(?!settings$|docs$)(?:.*[^su]s|blog|wiki|product|item|post|article|user|tag|category|profile|[pu])$/;
const VARIABLE = /^(?!v\d+$|[a-z]+\d$|2fa$).*\d|[^\w.-]|^[a-f]{8,}$|[a-z][A-Z]+[a-z]?[A-Z]/;

/** A path with `:id` for each variable part. */
interface PathNode {
  path: string;
  parent: PathNode | undefined;
  depth: number;
  isCollection: boolean;
  holdsItems: boolean;
  /** The places below it, by segment, and how many of them have answered a request. */
  children: Map<string, PathNode>;
  answering: number;
  hasAnswered: boolean;
  routes: Map<string, Route>;
}

export interface Route {
  method: string;
  /** Until the read has ended, a segment may yet turn out to be variable. */
  path: string;
}

export function outcomeOf(status: number): keyof typeof MAX_ROUTES {
  if (status < 400) {
    return "answered";
  }

  return status < 500 ? "refused" : "failed";
}

function nodeAt(path: string, parent?: PathNode): PathNode {
  return {
    path,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    isCollection: COLLECTION.test(path.slice(path.lastIndexOf("/") + 1)),
    holdsItems: false,
    children: new Map(),
    answering: 0,
    hasAnswered: false,
    routes: new Map(),
  };
}

function isVariable(segment: string, place: PathNode): boolean {
  const isSlug = place.isCollection ? segment.includes("-") : /-.+-/.test(segment);

  return (
    place.holdsItems ||
    (isSlug && place.depth > 0) ||
    segment.length > MAX_SEGMENT_CHARS ||
    VARIABLE.test(segment)
  );
}

/** Without its query, and without the host that a client may put before it. */
function pathOf(target: string): string {
  const queryAt = target.indexOf("?");
  const path = queryAt < 0 ? target : target.slice(0, queryAt);

  return path.startsWith("/") ? path : path.replace(/^\w+:\/\/[^/]*/, "");
}

/** Turns the paths of requests into a bounded set of routes, such as `/items/:id`. */
export class Routes {
  readonly #root = nodeAt("");
  readonly #other: Route = { method: "", path: OTHER_ROUTE };
  readonly #room = { ...MAX_ROUTES };

  /** `itemPlaces` are the paths known to hold items. It gains those that this read finds. */
  constructor(
    private readonly itemPlaces: Set<string>,
    private readonly mask: (text: string) => string,
  ) {}

  of({ method, path, status }: Request): Route {
    const outcome = outcomeOf(status);
    const place = path === "" ? undefined : this.#find(path, this.#room[outcome] > 0);
    const known = place?.routes.get(method);

    if (place && outcome === "answered") {
      this.#noteAnswer(place);
    }

    if (known || !place || this.#room[outcome] === 0 || !METHOD.test(method)) {
      return known ?? this.#other;
    }

    const route = { method, path: place.path || "/" };

    this.#room[outcome] -= 1;
    place.routes.set(method, route);

    return route;
  }

  /** The route as it is named in the light of the whole read, with secrets masked. */
  settle(route: Route): Route {
    const place = route === this.#other ? undefined : this.#find(route.path, true);

    return place ? { method: route.method, path: this.mask(place.path) || "/" } : route;
  }

  #find(target: string, mayAdd: boolean): PathNode | undefined {
    const path = pathOf(target);
    let place: PathNode | undefined = this.#root;

    // This runs for every request, and `split` would be its largest cost.
    for (let start = 0; place && start < path.length && place.depth < MAX_DEPTH; ) {
      const slashAt = path.indexOf("/", start);
      const end = slashAt < 0 ? path.length : slashAt;

      place = end > start ? this.#below(place, path.slice(start, end), mayAdd) : place;
      start = end + 1;
    }

    return place;
  }

  #below(place: PathNode, segment: string, mayAdd: boolean): PathNode | undefined {
    const named = place.holdsItems ? undefined : place.children.get(segment);
    const name = named || !isVariable(segment, place) ? segment : ID;
    const known = named ?? place.children.get(name);

    if (known || !mayAdd) {
      return known;
    }

    const child = nodeAt(`${place.path}/${name}`, place);

    child.holdsItems = this.itemPlaces.has(child.path);
    place.children.set(name, child);

    return child;
  }

  /** The root is never taken for a collection: that would leave the site with one route. */
  #noteAnswer(answered: PathNode): void {
    for (let place = answered; place.parent && !place.hasAnswered; place = place.parent) {
      const { parent } = place;
      const limit = parent.isCollection ? MAX_NAMES_IN_COLLECTION : MAX_NAMES_ELSEWHERE;

      place.hasAnswered = true;
      parent.answering += 1;

      if (parent.answering > limit && parent.depth > 0) {
        parent.holdsItems = true;
        this.itemPlaces.add(parent.path);
      }
    }
  }
}

export function nameOf({ method, path }: Route): string {
  return method ? `${method} ${path}` : path;
}
