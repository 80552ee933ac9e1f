# shellcheck shell=bash
# Throw-away servers on free loopback ports, for the tests and the benchmark. Source it from bash:
#
#   source scripts/servers.sh
#   start_postgres [-c setting=value]...   # exports TEST_POSTGRES_URL, TEST_POSTGRES_PORT, TEST_POSTGRES_CA
#   start_pooler                           # in front of that PostgreSQL; exports TEST_POSTGRES_POOLER_PORT
#   start_kms                              # exports TEST_KMS_ENDPOINT
#
# Each installs what it needs. All stop, and their files go, when the sourcing shell exits.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
VENV=$ROOT/target/venv
servers_dir=
server_pids=()

fail() {
    echo "$*" >&2
    exit 1
}

apt_install() {
    local sudo=()
    command -v apt-get >/dev/null || fail "Install these with your package manager, then run this again: $*"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "Run this as root, then try again: apt-get install $*"
        sudo=(sudo)
    fi
    echo "Installing $*" >&2
    "${sudo[@]}" apt-get update -qq >&2
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$@" >&2
}

# require COMMAND PACKAGE
require() {
    command -v "$1" >/dev/null || apt_install "$2"
}

# Puts the pinned Python tools first on PATH.
use_python_tools() {
    local wanted=$ROOT/scripts/requirements.txt
    if ! cmp -s "$wanted" "$VENV/requirements.txt"; then
        python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
        echo "Installing Python tools in target/venv" >&2
        python3 -m venv "$VENV"
        "$VENV/bin/pip" install --quiet --disable-pip-version-check --requirement "$wanted" >&2
        cp "$wanted" "$VENV/requirements.txt"
    fi
    export PATH=$VENV/bin:$PATH TEST_PYTHON=$VENV/bin/python
}

free_port() {
    require python3 python3
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# Repeats a command until it succeeds, for two minutes at most.
wait_until() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.2
    done
}

make_servers_dir() {
    [[ -z $servers_dir ]] || return 0
    # Not under target/ or $TMPDIR: when we are root, PostgreSQL's user may be unable to reach either.
    servers_dir=$(mktemp -d /tmp/askgate-servers.XXXXXX)
    chmod 755 "$servers_dir"
    trap stop_servers EXIT
    trap 'exit 130' INT
    trap 'exit 143' TERM
}

# Debian keeps the server's programs off PATH, in one folder for each version.
find_postgres() {
    local newest
    newest=$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)
    if [[ -x $newest ]]; then echo "$newest"; else command -v initdb; fi
}

# PostgreSQL refuses to run as root.
as_postgres_user() {
    if ((EUID == 0)); then (cd / && runuser -u nobody -- "$@"); else "$@"; fi
}

# A private CA, and a certificate from it for localhost and 127.0.0.1.
make_certificates() (
    cd "$1" || exit
    local new_key=(-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes)
    printf '%s\n' 'subjectAltName=DNS:localhost,IP:127.0.0.1' 'extendedKeyUsage=serverAuth' >server.ext
    {
        openssl req -x509 "${new_key[@]}" -days 30 -subj '/CN=Askgate test CA' -keyout ca.key -out ca.crt &&
            openssl req "${new_key[@]}" -subj /CN=localhost -keyout server.key -out server.csr &&
            openssl x509 -req -in server.csr -CA ca.crt -CAkey ca.key -CAcreateserial -days 30 \
                -extfile server.ext -out server.crt
    } 2>openssl.log || fail "$(cat openssl.log)"
    chmod 600 server.key
)

# The server takes TLS and plain text, with scram passwords only. Its client programs are put on PATH.
start_postgres() {
    require openssl openssl
    find_postgres >/dev/null || apt_install postgresql
    postgres_bin=$(dirname "$(find_postgres)")
    make_servers_dir

    local dir=$servers_dir/postgres password port
    password=$(openssl rand -hex 16)
    port=$(free_port)
    mkdir -m 755 "$dir"
    make_certificates "$dir"
    echo "$password" >"$dir/password"
    chmod 600 "$dir/password"
    if ((EUID == 0)); then chown -R nobody "$dir"; fi

    as_postgres_user "$postgres_bin/initdb" --pgdata "$dir/data" --username postgres --pwfile "$dir/password" \
        --auth scram-sha-256 --encoding UTF8 --locale C --no-sync >/dev/null
    as_postgres_user "$postgres_bin/pg_ctl" start --pgdata "$dir/data" --log "$dir/log" --silent --options \
        "-c listen_addresses=127.0.0.1 -c port=$port -c unix_socket_directories= -c max_connections=400 \
         -c timezone=UTC -c ssl=on -c ssl_cert_file=$dir/server.crt -c ssl_key_file=$dir/server.key $*" ||
        fail "PostgreSQL did not start: $(cat "$dir/log")"

    export PATH=$PATH:$postgres_bin
    export TEST_POSTGRES_URL=postgres://postgres:$password@127.0.0.1:$port/postgres
    export TEST_POSTGRES_PORT=$port TEST_POSTGRES_CA=$dir/ca.crt
}

# PgBouncer in transaction mode, in plain text. It admits every login and database of the server behind it.
start_pooler() {
    export PATH=$PATH:/usr/sbin
    require pgbouncer pgbouncer

    local dir=$servers_dir/postgres port user=()
    port=$(free_port)
    (umask 077 && echo "\"postgres\" \"$(cat "$dir/password")\"" >"$dir/pooler.users")
    cat >"$dir/pooler.ini" <<EOF
[databases]
* = host=127.0.0.1 port=$TEST_POSTGRES_PORT auth_user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $port
unix_socket_dir =
pool_mode = transaction
auth_type = scram-sha-256
auth_file = $dir/pooler.users
EOF
    if ((EUID == 0)); then
        chown nobody "$dir"/pooler.*
        user=(--user nobody)
    fi
    pgbouncer "${user[@]}" "$dir/pooler.ini" >"$servers_dir/pooler.log" 2>&1 &
    server_pids+=($!)
    wait_until pg_isready --quiet --host 127.0.0.1 --port "$port" --username postgres ||
        fail "PgBouncer did not start: $(cat "$servers_dir/pooler.log")"
    export TEST_POSTGRES_POOLER_PORT=$port
}

# moto stands in for AWS KMS. The AWS_* settings keep every client started from this shell away from real AWS.
start_kms() {
    require curl curl
    use_python_tools
    make_servers_dir

    local port
    port=$(free_port)
    export TEST_KMS_ENDPOINT=http://127.0.0.1:$port
    unset AWS_PROFILE AWS_SESSION_TOKEN AWS_ENDPOINT_URL_KMS
    export AWS_ENDPOINT_URL=$TEST_KMS_ENDPOINT AWS_EC2_METADATA_DISABLED=true AWS_REGION=us-east-1
    export AWS_ACCESS_KEY_ID=testing AWS_SECRET_ACCESS_KEY=testing

    moto_server --host 127.0.0.1 --port "$port" >"$servers_dir/kms.log" 2>&1 &
    server_pids+=($!)
    wait_until curl --silent --fail --noproxy '*' --output /dev/null "$TEST_KMS_ENDPOINT/moto-api/" ||
        fail "moto did not start: $(cat "$servers_dir/kms.log")"
}

# Lines that point another shell at the running servers.
print_exports() {
    local name
    for name in "${!TEST_POSTGRES_@}" "${!TEST_KMS_@}" TEST_PYTHON AWS_ENDPOINT_URL AWS_EC2_METADATA_DISABLED \
        AWS_REGION AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY; do
        printf 'export %s=%q\n' "$name" "${!name}"
    done
}

stop_servers() {
    if ((${#server_pids[@]})); then kill "${server_pids[@]}" 2>/dev/null || true; fi
    if [[ -f $servers_dir/postgres/data/postmaster.pid ]]; then
        as_postgres_user "$postgres_bin/pg_ctl" stop --pgdata "$servers_dir/postgres/data" --mode immediate --silent || true
    fi
    if [[ -n $servers_dir ]]; then rm -rf "$servers_dir"; fi
    servers_dir='' server_pids=()
}
