import type { Check } from "./check.js";
import { mysqlCheck } from "./databases/mysql.js";
import { postgresCheck } from "./databases/postgres/postgres.js";
import { redisCheck } from "./databases/redis.js";
import { deploys } from "./deploys.js";
import { diskCheck } from "./host/disk.js";
import { loadCheck } from "./host/load.js";
import { memoryCheck } from "./host/memory.js";
import { jobsCheck } from "./jobs.js";
import { errorLogsCheck } from "./logs/error-logs.js";
import { queuesCheck } from "./queues/queues.js";
import { djangoCheck } from "./stacks/django.js";
import { dockerCheck } from "./stacks/docker.js";
import { laravelCheck } from "./stacks/laravel.js";
import { nodeCheck } from "./stacks/node.js";
import { pm2Check } from "./stacks/pm2.js";
import { railsCheck } from "./stacks/rails.js";
import { systemdCheck } from "./stacks/systemd.js";
import { expiryCheck } from "./trends/expiry.js";
import { linesCheck } from "./trends/lines.js";
import { loginsCheck } from "./trends/logins.js";
import { newWarningsCheck } from "./trends/new-warnings.js";
import { runningOutCheck } from "./trends/running-out.js";
import { trafficCheck } from "./trends/traffic.js";
import { urlsCheck } from "./web/url.js";

/** What `builtin:health` runs, in the order of its report. */
export const healthChecks: readonly Check[] = [
  urlsCheck,
  postgresCheck,
  mysqlCheck,
  redisCheck,
  queuesCheck,
  errorLogsCheck,
  trafficCheck,
  linesCheck,
  loginsCheck,
  newWarningsCheck,
  expiryCheck,
  deploys,
  diskCheck,
  memoryCheck,
  loadCheck,
  runningOutCheck,
  laravelCheck,
  djangoCheck,
  railsCheck,
  nodeCheck,
  pm2Check,
  dockerCheck,
  systemdCheck,
  jobsCheck,
];
