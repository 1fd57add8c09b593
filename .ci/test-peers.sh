# Installs and starts what the suites need that plain `npm test` skips: PostgreSQL, MariaDB,
# Redis, queue libraries, nginx, Django, Chromium and Claude Code. Source it from the repository root.
# The servers listen on loopback, keep their data in a scratch folder, and stop when the shell exits.

CLAUDE_CODE_VERSION=2.1.358

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Neither server runs as root.
as_service() {
  local user=$1
  shift

  if [ "$(id -u)" = 0 ]; then runuser -u "$user" -- "$@"; else "$@"; fi
}

free_port() {
  node -e 'const server = net.createServer().listen(0, "127.0.0.1", () => {
    process.stdout.write(String(server.address().port));
    server.close();
  })'
}

install_packages() {
  local missing=()

  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
  [ -x /usr/sbin/mariadbd ] || missing+=(mariadb-server)
  command -v redis-server >/dev/null || missing+=(redis-server)
  python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
  [ -x /usr/sbin/nginx ] || missing+=(nginx)
  command -v openssl >/dev/null || missing+=(openssl)
  compgen -G '/usr/lib/*/faketime/libfaketimeMT.so.1' >/dev/null || missing+=(libfaketime)
  command -v chromium >/dev/null || missing+=(chromium)
  [ -x /usr/lib/systemd/systemd-journal-remote ] || missing+=(systemd-journal-remote)

  if [ ${#missing[@]} -gt 0 ]; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
  fi
}

start_postgres() {
  local port
  port=$(free_port)

  WATCH_TEST_POSTGRES_BIN=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
  WATCH_TEST_POSTGRES_URL=postgres://postgres@127.0.0.1:$port/postgres

  (
    cd "$peers_dir"
    as_service postgres "$WATCH_TEST_POSTGRES_BIN/initdb" -A trust -U postgres -E UTF8 -D postgres
    as_service postgres "$WATCH_TEST_POSTGRES_BIN/pg_ctl" -D postgres -l postgres.log -w start \
      -o "-p $port -k $peers_dir -c listen_addresses=127.0.0.1 -c max_connections=300"
  ) >/dev/null
}

start_mariadb() {
  local port options=(--no-defaults --datadir="$peers_dir/mariadb")
  port=$(free_port)

  WATCH_TEST_MYSQL_URL=mysql://root@127.0.0.1:$port/mysql

  as_service mysql mariadb-install-db "${options[@]}" --skip-test-db \
    --auth-root-authentication-method=normal >/dev/null
  as_service mysql /usr/sbin/mariadbd "${options[@]}" --port="$port" --bind-address=127.0.0.1 \
    --socket="$peers_dir/mariadb.sock" >"$peers_dir/mariadb.log" 2>&1 &

  for _ in $(seq 60); do
    mariadb_admin ping >/dev/null 2>&1 && return
    sleep 1
  done

  cat "$peers_dir/mariadb.log" >&2
  return 1
}

mariadb_admin() {
  mariadb-admin --no-defaults --socket="$peers_dir/mariadb.sock" --user=root "$@"
}

stop_servers() {
  (cd / && as_service postgres "$WATCH_TEST_POSTGRES_BIN/pg_ctl" -D "$peers_dir/postgres" stop) || true
  mariadb_admin shutdown || true
  rm -rf "$peers_dir"
}

install_packages

peers_dir=$(mktemp -d /tmp/watch-peers.XXXXXX)
chmod 1777 "$peers_dir"
trap 'stop_servers >/dev/null 2>&1' EXIT

start_postgres
start_mariadb

WATCH_TEST_CHROMIUM=$(command -v chromium)
WATCH_TEST_CLAUDE_DIR=$PWD/.tools/claude

npm install --prefix "$WATCH_TEST_CLAUDE_DIR" --no-audit --no-fund \
  "@anthropic-ai/claude-code@$CLAUDE_CODE_VERSION"

WATCH_TEST_QUEUES_DIR=$PWD/.tools/queues

python3 -m venv "$WATCH_TEST_QUEUES_DIR/venv"
"$WATCH_TEST_QUEUES_DIR/venv/bin/pip" install --quiet rq==3.1.0 celery==5.7.0 packaging
npm install --prefix "$WATCH_TEST_QUEUES_DIR" --no-audit --no-fund --ignore-scripts bullmq@6 ioredis@6

WATCH_TEST_STACK_VENV=$PWD/.tools/stack

python3 -m venv "$WATCH_TEST_STACK_VENV"
"$WATCH_TEST_STACK_VENV/bin/pip" install --quiet django==5.2.20 gunicorn==27.0.1 \
  psycopg2-binary==2.9.13 rq==3.1.0

export WATCH_TEST_QUEUES_DIR WATCH_TEST_STACK_VENV
export WATCH_TEST_POSTGRES_URL WATCH_TEST_POSTGRES_BIN WATCH_TEST_MYSQL_URL
export WATCH_TEST_CHROMIUM WATCH_TEST_CLAUDE_DIR
