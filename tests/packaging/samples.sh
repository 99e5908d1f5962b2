# shellcheck shell=bash disable=SC2154
# The samples of the docs, taken from their pages.

flyway() { mvn --batch-mode --quiet --file tests/packaging/flyway.xml "$@"; }

prepare_samples() {
    say "Installing systemd in a container, and Flyway"
    printf '%s\n' 'FROM localhost/bare' 'RUN apt-get update && apt-get install --yes --no-install-recommends systemd procps' |
        podman build --quiet --network host --tag localhost/systemd - >/dev/null
    # This only fetches it.
    flyway flyway:info -Dflyway.skip >&2
}

check_systemd() {
    local folder=$scratch/systemd pid
    new_database systemd
    mkdir "$folder"
    touch "$folder/sendoff.toml"
    install --mode 600 <(echo "DATABASE_URL=$url") "$folder/environment"
    sample deployment.md ini >"$scratch/sendoff.service"
    # DynamicUser makes mounts of its own.
    podman run --detach --name systemd --network host --systemd always --cap-add sys_admin \
        --volume "$scratch/sendoff:/usr/local/bin/sendoff:ro" --volume "$folder:/etc/sendoff:ro" \
        --volume "$scratch/sendoff.service:/etc/systemd/system/sendoff.service:ro" localhost/systemd /lib/systemd/systemd >/dev/null
    eventually podman exec systemd systemctl enable --now sendoff
    eventually get http://127.0.0.1:3000/readyz

    echo "$destination" >"$folder/sendoff.toml"
    podman exec systemd systemctl reload sendoff
    eventually podman exec systemd sendoff destinations show shipments --database-url "$url"
    expect_delivery
    expect "$(podman exec systemd journalctl --unit sendoff)" '/setup?code='

    pid=$(podman exec systemd systemctl show --property MainPID --value sendoff)
    podman exec systemd kill -9 "$pid"
    expect_delivery
    podman exec systemd systemctl stop sendoff
    expect "$(podman exec systemd systemctl show --property Result sendoff)" success
    podman rm --force --time 0 systemd >/dev/null
}

check_nginx() {
    local site=https://sendoff.example.com password
    local visit=(get --resolve sendoff.example.com:443:127.0.0.1 --cacert "$scratch/sendoff.pem" --header "Origin: $site"
        --cookie "$scratch/cookies" --cookie-jar "$scratch/cookies")
    new_database nginx
    printf '%s\n' "public_url = '$site'" "apps = ['hr']" >"$scratch/sendoff.toml"
    start sendoff "$scratch/sendoff" serve --database-url "$url" --config "$scratch/sendoff.toml"
    openssl req -x509 -newkey rsa:2048 -noenc -subj /CN=sendoff.example.com -keyout "$scratch/sendoff.key" \
        -out "$scratch/sendoff.pem" 2>/dev/null
    {
        echo "pid $scratch/nginx.pid; events {} http { access_log off; client_body_temp_path $scratch/bodies;"
        sample deployment.md nginx | sed "s|/etc/ssl|$scratch|"
        echo '}'
    } >"$scratch/nginx.conf"
    start nginx nginx -e stderr -g 'daemon off;' -c "$scratch/nginx.conf"
    eventually "${visit[@]}" "$site/readyz"

    password=$(sendoff users add ada --role admin --json --database-url "$url" | jq --raw-output .password)
    "${visit[@]}" --data "name=ada&password=$password" "$site/console/log-in" >/dev/null
    expect "$(<"$scratch/cookies")" __Host-sendoff_session
    # Over the 1 MB that nginx takes by default.
    {
        echo employee_no,name,email,department
        seq 30000 | sed 's/.*/&,Employee &,employee&@example.com,Sales/'
    } >"$scratch/roster.csv"
    expect "$("${visit[@]}" --max-time 60 --header 'Content-Type: text/csv' --data-binary "@$scratch/roster.csv" \
        "$site/api/v1/hr/imports?preview=true")" 30000
    stop_last
    stop_last
}

check_flyway() {
    local folder=$scratch/migrations host port user password
    new_database flyway
    IFS=: read -r host _ _ user password <"$scratch/data/pgpass"
    port=$(value_of 'SHOW port')
    mkdir "$folder"
    printf '%s\n' "apps = ['mileage', 'hr']" "$destination" >"$scratch/sendoff.toml"
    # An upgrade is a later file, which repeats what the first has.
    for version in 42 43; do
        sendoff migrate --print --config "$scratch/sendoff.toml" >"$folder/V${version}__sendoff.sql"
        flyway --offline flyway:migrate "-Dflyway.url=jdbc:postgresql://$host:$port/flyway" "-Dflyway.user=$user" \
            "-Dflyway.password=$password" "-Dflyway.locations=filesystem:$folder" -Dflyway.baselineOnMigrate=true >"$scratch/flyway.log"
    done
    expect "$(value_of 'SELECT max(version) FROM flyway_schema_history WHERE success')" 43
    start sendoff "$scratch/sendoff" serve --no-migrate --database-url "$url" --config "$scratch/sendoff.toml"
    eventually get http://127.0.0.1:3000/readyz
    expect_delivery
    stop_last
}
