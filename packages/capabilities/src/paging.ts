import { z } from "zod";

const MAX_PER_PAGE = 5000;

/** Spread these last into a capability's arguments. */
export function pageArgs(defaultPerPage: number) {
  return {
    page: z.int().min(1).default(1),
    per_page: z.int().min(1).max(MAX_PER_PAGE).default(defaultPerPage),
  };
}

export interface PageRequest {
  page: number;
  per_page: number;
}

export interface PageFields extends PageRequest {
  /** Items on all pages. */
  total: number;
  /** The result is not everything: a later page holds more, or collecting stopped at a cap. */
  truncated: boolean;
}

/** One page of `items` under `key`, with the fields that every paged result carries. */
export function pageOf<Key extends string, Item>(
  key: Key,
  items: readonly Item[],
  { page, per_page }: PageRequest,
  isCapped = false,
): Record<Key, Item[]> & PageFields {
  const end = page * per_page;
  const shown = { [key]: items.slice(end - per_page, end) } as Record<Key, Item[]>;

  return {
    ...shown,
    total: items.length,
    page,
    per_page,
    truncated: isCapped || end < items.length,
  };
}
