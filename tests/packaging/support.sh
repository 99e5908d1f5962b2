# shellcheck shell=bash disable=SC2154
# What the checks of packaging share. All that they make is in $scratch.

started=()

# Its images and containers are apart from the machine's. Unlike crun, runc works under every layout of cgroups.
podman() {
    # By itself it asks for higher limits than a machine may allow.
    [[ $1 != run ]] || set -- run --ulimit nofile=4096 --ulimit nproc=4096 "${@:2}"
    command podman --root "$scratch/containers" --runroot "$scratch/run" --runtime runc --cgroup-manager cgroupfs "$@"
}

sendoff() { "$scratch/sendoff" "$@"; }

# Starts a program in the background, with its output in the log that is named first.
start() {
    "${@:2}" >"$scratch/$1.log" 2>&1 &
    started+=($!)
}

stop_last() {
    kill "${started[-1]}"
    wait "${started[-1]}" || true
    unset 'started[-1]'
}

stop_all() {
    local status=$?
    ((status == 0)) || tail --lines 15 "$scratch"/*.log >&2
    podman rm --all --force --time 0 >/dev/null
    while ((${#started[@]} > 0)); do stop_last || true; done
}

clean_up() {
    podman rmi --all --force >/dev/null
    umount "$scratch/containers/overlay" 2>/dev/null || true
    rm -rf --one-file-system "$scratch"
}

eventually() {
    local deadline=$((SECONDS + 90))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "This did not succeed in 90 s: $*"
        sleep 0.3
    done
}

# Fails unless the first argument has the second in it.
expect() { [[ $1 == *"$2"* ]] || fail "Expected $2 in: $1"; }

get() { curl --silent --show-error --fail --noproxy '*' --max-time 10 "$@"; }

# Prints the code block in this language from a page of the docs.
sample() { sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/{//!p}" "docs/$1"; }

start_postgresql() {
    start postgresql "$scratch/sendoff" serve --data-dir "$scratch/data" --listen 127.0.0.1:1
    eventually get http://127.0.0.1:1/readyz
}

# Sets $url to that of a new database, with a table that $destination writes to.
new_database() {
    url=$(<"$scratch/data/url")
    psql --quiet "$url" --command "CREATE DATABASE $1"
    url=${url%/*}/$1
    psql --quiet "$url" --command 'CREATE TABLE shipment (key text)'
}

# shellcheck disable=SC2016,SC2034
destination='[[destinations]]
name = "shipments"
kind = "sql"
types = ["order.*"]
statement = "INSERT INTO shipment SELECT $1 ->> '"'key'"'"'

value_of() { psql --no-align --tuples-only "$url" --command "$1"; }

has_shipped() { [[ $(value_of "SELECT count(*) FROM shipment WHERE key = '$1'") == 1 ]]; }

expect_delivery() {
    local key=order-$RANDOM
    psql --quiet "$url" --command "SELECT outbox.enqueue('order.placed', '$key', '{}')" >/dev/null
    eventually has_shipped "$key"
}
