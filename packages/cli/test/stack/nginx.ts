import { readFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "@watch/testing/own-servers";
import { writeFiles } from "@watch/testing/scratch";
import { type Clock, DAY_MS } from "./clock.js";
import { programsIn, until } from "./programs.js";

const CERTIFICATE_DAYS = 90;
const NEW_KEY = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";

function settingsOf(dir: string, clock: Clock, port: number, upstreamPort: number) {
  const variables = Object.keys(clock.env).map((name) => `env ${name};`);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${dir}/temporary;`,
  );

  return `
    daemon off;
    ${variables.join("\n")}
    pid ${dir}/nginx.pid;
    error_log ${dir}/main.log notice;
    events {}

    http {
      ${temporary.join("\n")}
      log_format timed '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent '
        '"$http_referer" "$http_user_agent" rt=$request_time';

      server {
        listen 127.0.0.1:${port} ssl;
        ssl_certificate site.pem;
        ssl_certificate_key site.key;
        access_log ${dir}/logs/access.log timed;
        error_log ${dir}/logs/error.log;
        set_real_ip_from 127.0.0.1;
        real_ip_header X-Forwarded-For;

        location / {
          proxy_pass http://127.0.0.1:${upstreamPort};
          proxy_set_header Host $host;
        }
      }
    }`;
}

/** nginx with TLS, under an authority of its own, in front of one upstream. */
export async function startNginx(dir: string, clock: Clock, upstreamPort: number) {
  const port = await freePort();

  writeFiles(dir, {
    "nginx.conf": settingsOf(dir, clock, port, upstreamPort),
    "logs/error.log": "",
  });

  const programs = programsIn(dir, clock.env);
  const log = join(dir, "main.log");
  const count = (text: string) => readFileSync(log, "utf8").split(text).length - 1;

  function openssl(daysAgo: number, args: string) {
    const FAKETIME = String(Math.floor((clock.now() - daysAgo * DAY_MS) / 1000));
    const { TZ, LD_PRELOAD } = clock.env;

    return programsIn(dir, { TZ, LD_PRELOAD, FAKETIME, FAKETIME_FMT: "%s" }).run(
      "openssl",
      ...`${NEW_KEY} ${args}`.split(" "),
    );
  }

  function issue(daysLeft: number) {
    return openssl(
      CERTIFICATE_DAYS - daysLeft,
      `-days ${CERTIFICATE_DAYS} -subj /CN=shop -addext subjectAltName=IP:127.0.0.1 ` +
        "-addext basicConstraints=CA:FALSE -CA ca.pem -CAkey ca.key -keyout site.key -out site.pem",
    );
  }

  await openssl(365, "-days 3650 -subj /CN=authority -keyout ca.key -out ca.pem");
  await issue(80);

  const nginx = programs.start(log, "/usr/sbin/nginx", "-p", dir, "-e", log, "-c", "nginx.conf");

  await until(() => count("start worker process ") > 0);

  return {
    url: `https://127.0.0.1:${port}`,
    authority: join(dir, "ca.pem"),
    stop: programs.killAll,

    async installCertificate(daysLeft: number) {
      const exits = count("exited with code");

      await issue(daysLeft);
      nginx.signal("SIGHUP");
      await until(() => count("exited with code") > exits);
    },
  };
}
