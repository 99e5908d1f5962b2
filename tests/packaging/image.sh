# shellcheck shell=bash disable=SC2154
# The archive, the image and the compose file. No registry is asked: the base is made by debootstrap.

prepare_images() {
    local mirror base=$cache/debian-12
    if [[ ! -e $base.done ]]; then
        say "Making a bare Debian 12 in $base"
        # shellcheck disable=SC2016
        mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | head -1)
        rm -rf --one-file-system "$base"
        mkdir -p "$cache"
        debootstrap --variant minbase bookworm "$base" ${mirror:+"$mirror"} >"$scratch/debootstrap.log"
        touch "$base.done"
    fi
    (cd target/dist && sha256sum --check --quiet ./*.sha256)
    tar --extract --file target/dist/sendoff-*.tar.gz --strip-components 1 --directory "$scratch"
    tar --create --directory "$base" . | podman import --quiet - localhost/bare >/dev/null
    say "Building the image"
    podman build --quiet --network host --build-arg BASE=localhost/bare --tag localhost/sendoff:0.1.0 . >/dev/null
    say "It has $(($(podman inspect --format '{{.Size}}' localhost/sendoff:0.1.0) / 1000000)) MB"
}

check_archive() {
    [[ -s $scratch/completions/_sendoff && -s $scratch/completions/sendoff.fish ]] || fail "Completions are missing."
    new_database archive
    echo "$destination" >"$scratch/sendoff.toml"
    podman run --detach --name bare --network host --env "DATABASE_URL=$url" --volume "$scratch/sendoff:/sendoff:ro" \
        --volume "$scratch/sendoff.toml:/sendoff.toml:ro" localhost/bare /sendoff serve --config /sendoff.toml >/dev/null
    eventually get http://127.0.0.1:3000/readyz
    expect_delivery
    podman rm --force bare >/dev/null
}

check_image() {
    local password
    new_database image
    # By a name, which the image must be able to look up.
    podman run --detach --name image --network host --read-only --read-only-tmpfs=false --cap-drop all \
        --add-host postgres:127.0.0.1 --env "DATABASE_URL=${url/127.0.0.1/postgres}" localhost/sendoff:0.1.0 >/dev/null
    eventually get http://127.0.0.1:3000/readyz
    expect "$(grep Uid "/proc/$(podman inspect --format '{{.State.Pid}}' image)/status")" 65532
    password=$(podman exec image sendoff users add ada --role admin --json | jq --raw-output .password)
    get --cookie-jar "$scratch/cookies" --data "name=ada&password=$password" http://127.0.0.1:3000/console/log-in >/dev/null
    expect "$(get --cookie "$scratch/cookies" http://127.0.0.1:3000/audit)" cli:sendoff
    podman stop image >/dev/null
    [[ $(podman inspect --format '{{.State.ExitCode}}' image) == 0 ]] || fail "SIGTERM did not stop it cleanly."
}

# Compose reads the file, and Sendoff is started as it says. The PostgreSQL is not the image that the file names.
check_compose() {
    local service arguments
    new_database shop
    service=$(POSTGRES_PASSWORD=$(cut -d: -f5 "$scratch/data/pgpass") "$tools/docker-compose" --file deploy/compose.yaml \
        config --format json | jq .services.sendoff)
    mapfile -t arguments < <(jq --raw-output '(.environment | to_entries[] | "--env=\(.key)=\(.value)"),
        (.volumes[] | "--volume=\(.source):\(.target):ro"), "--read-only=\(.read_only)", "localhost/sendoff:0.1.0",
        .command[]' <<<"$service")
    psql --quiet "$url" --command "CREATE ROLE postgres SUPERUSER LOGIN PASSWORD '$(jq -r .environment.PGPASSWORD <<<"$service")'"
    podman run --detach --name compose --network host --add-host postgres:127.0.0.1 \
        --env "PGPORT=$(value_of 'SHOW port')" "${arguments[@]}" >/dev/null
    eventually get http://127.0.0.1:3000/readyz
    podman rm --force compose >/dev/null
}
