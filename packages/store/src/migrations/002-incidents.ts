import { createTables } from "./create-tables.js";

export const incidentTables = createTables({
  findingHistory: {
    serial: "position",
    text: ["agent", "host", "key", "kind", "details"],
    integer: ["at", "incidentId?"],
    indexes: [["agent", "key"], ["incidentId"], ["at"]],
  },
  incidents: {
    serial: "id",
    text: ["title", "severity", "details"],
    integer: ["startedAt", "endedAt?"],
    indexes: [["endedAt"]],
  },
  timeline: {
    serial: "position",
    text: ["host", "kind", "text", "details"],
    integer: ["at", "incidentId?"],
    indexes: [["incidentId", "at"]],
  },
});
