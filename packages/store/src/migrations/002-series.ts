import { createTables } from "./create-tables.js";

export const seriesTables = createTables({
  series: {
    text: ["agent", "host", "name", "details", "baseline"],
    integer: ["at"],
    primaryKey: ["agent", "host", "name"],
    indexes: [],
  },
  seriesWeeks: {
    text: ["agent", "host", "name", "week"],
    integer: [],
    primaryKey: ["agent", "host", "name"],
    indexes: [],
  },
  seriesChunks: {
    text: ["agent", "host", "name", "points"],
    integer: ["spanMs", "startAt"],
    primaryKey: ["agent", "host", "name", "spanMs", "startAt"],
    indexes: [],
  },
});
