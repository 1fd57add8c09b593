import { defineFramework, MIGRATION_KEYS, pendingBy } from "./framework.js";

export const railsCheck = defineFramework({
  id: "rails",
  declaration: { title: "Rails", needs: "It applies where there is a `bin/rails`.", raises: {} },
  judged: [
    {
      name: "rails:migrations",
      keys: MIGRATION_KEYS,
      read: pendingBy(/^\s*down\s+(\d+)/, "bin/rails db:migrate"),
    },
  ],
});
