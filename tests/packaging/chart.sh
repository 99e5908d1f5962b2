# shellcheck shell=bash disable=SC2154
# The Helm chart, installed against a real API server. There is no kubelet: `run_pod` starts what it would.

tools=$cache/kubernetes/bin

prepare_chart() {
    [[ -x $tools/helm ]] ||
        conda_install "$cache/kubernetes" kubernetes-helm kubernetes-server kubernetes-client etcd docker-compose ||
        fail "The chart's check needs micromamba or conda."
}

kubectl() { "$tools/kubectl" --kubeconfig "$scratch/kubeconfig" --cache-dir "$scratch/kubectl" "$@"; }

helm() { "$tools/helm" --kubeconfig "$scratch/kubeconfig" "$@"; }

start_api_server() {
    openssl genrsa -out "$scratch/accounts.key" 2048
    echo 'check,check,1,system:masters' >"$scratch/tokens.csv"
    start etcd "$tools/etcd" --data-dir "$scratch/etcd" --listen-client-urls http://127.0.0.1:2379 \
        --advertise-client-urls http://127.0.0.1:2379 --listen-peer-urls http://127.0.0.1:2380
    start api-server "$tools/kube-apiserver" --etcd-servers http://127.0.0.1:2379 --cert-dir "$scratch/certs" \
        --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
        --token-auth-file "$scratch/tokens.csv" --service-cluster-ip-range 10.96.0.0/24 \
        --service-account-issuer check --service-account-key-file "$scratch/accounts.key" \
        --service-account-signing-key-file "$scratch/accounts.key"
    {
        kubectl config set-cluster check --server https://127.0.0.1:6443 --insecure-skip-tls-verify
        kubectl config set-credentials check --token check
        kubectl config set-context check --cluster check --user check --namespace ops
        kubectl config use-context check
    } >/dev/null
    eventually kubectl get --raw /readyz
}

# Runs the pod of a Deployment or a Job, with exactly its files, variables, user and arguments. More flags go to podman.
run_pod() {
    local spec folder volume kind name key arguments
    spec=$(kubectl get "$1" --output json | jq .spec.template.spec)
    folder=$(mktemp -d -p "$scratch")
    while read -r volume kind name; do
        mkdir "$folder/$volume"
        kubectl get "$kind" "$name" --output json |
            jq 'if .kind == "Secret" then .data | map_values(@base64d) else .data end' >"$folder/data.json"
        for key in $(jq --raw-output 'keys[]' "$folder/data.json"); do
            jq --join-output --arg key "$key" '.[$key]' "$folder/data.json" >"$folder/$volume/$key"
        done
    done < <(jq --raw-output '.volumes[] | if .secret then "\(.name) secret \(.secret.secretName)"
        else "\(.name) configmap \(.configMap.name)" end' <<<"$spec")
    chgrp --recursive "$(jq .securityContext.fsGroup <<<"$spec")" "$folder"
    chmod 440 "$folder"/*/*
    mapfile -t arguments < <(jq --raw-output --arg folder "$folder" '
        "--user=\(.securityContext | "\(.runAsUser):\(.runAsGroup)")", (.containers[0] |
        "--read-only=\(.securityContext.readOnlyRootFilesystem)", (.securityContext.capabilities.drop[] | "--cap-drop=\(.)"),
        (.env[] | "--env=\(.name)=\(.value)"), (.volumeMounts[] | "--volume=\($folder)/\(.name):\(.mountPath):ro"),
        .image, .args[])' <<<"$spec")
    podman run --network host --read-only-tmpfs=false "${@:2}" "${arguments[@]}" >/dev/null
}

# Installs or upgrades, and runs the migration that Helm waits for.
release() {
    local now installing
    helm upgrade --install sendoff deploy/helm/sendoff --timeout 2m --values "$scratch/values.yaml" \
        --set-file "config=$scratch/sendoff.toml" "$@" >"$scratch/helm.log" 2>&1 &
    installing=$!
    eventually kubectl get job/sendoff-migrate
    run_pod job/sendoff-migrate --rm
    now=$(date --utc +%FT%TZ)
    kubectl patch job/sendoff-migrate --subresource status --type merge --patch "$(jq --null-input --arg now "$now" '{status: {
        startTime: $now, completionTime: $now, succeeded: 1,
        conditions: [{type: ("SuccessCriteriaMet", "Complete"), status: "True"}]}}')" >/dev/null
    wait "$installing"
    ! grep -i warning "$scratch/helm.log" || fail "The API server warned about the chart."
    run_pod deployment/sendoff --detach --name chart --replace
    for path in $(kubectl get deployment/sendoff --output jsonpath='{..httpGet.path}'); do
        eventually get "http://127.0.0.1:3000$path"
    done
}

# Prints one template of the release that is named first. More flags go to Helm.
render() { helm template "$1" deploy/helm/sendoff --set secret.name=shop --show-only "templates/$2.yaml" "${@:3}"; }

# Prints the lines of sendoff.toml that set trusted_proxies, once Sendoff has accepted the file.
trusted_proxies() {
    render shop config "$@" | sed -n 's/^  sendoff.toml: //p' | jq --raw-output . >"$scratch/rendered.toml"
    sendoff config check "$scratch/rendered.toml" >/dev/null || echo refused
    sed -n '/^trusted_proxies/p' "$scratch/rendered.toml"
}

check_chart_defaults() {
    local name long ingress=(--set 'ingress.enabled=true,ingress.host=sendoff.example.com')
    [[ -z $(trusted_proxies) ]] || fail "Without an ingress, no proxy may be trusted."
    expect "$(trusted_proxies "${ingress[@]}" --set 'config=# trusted_proxies = []')" 'trusted_proxies = ["10.0.0.0/8", '
    [[ $(trusted_proxies "${ingress[@]}" --set 'config=trusted_proxies = []') == 'trusted_proxies = []' ]] ||
        fail "The configuration's own trusted_proxies must replace the chart's."

    [[ $(render shop deployment) != *'path: /readyz'* ]] || fail "A read-only database would remove the console."

    long=$(printf 'a%.0s' {1..53})
    for name in shop shop-sendoff 2027 "$long"; do
        expect "$(render "$name" service-monitor --set serviceMonitor.enabled=true)" "replacement: \"sendoff/$name\""
    done
    [[ $(render sendoff-shop service-monitor --set serviceMonitor.enabled=true) != *relabelings* ]] ||
        fail "A job that begins with sendoff must keep its name."
}

check_chart() {
    local token host
    check_chart_defaults
    new_database chart
    start_api_server
    kubectl create namespace ops >/dev/null
    kubectl label namespace ops pod-security.kubernetes.io/warn=restricted >/dev/null
    kubectl create --filename tests/packaging/service-monitors.yaml >/dev/null
    kubectl create secret generic shop --from-literal "database-url=$url" --from-literal "key=$(openssl rand -base64 32)" \
        --from-literal "statement=INSERT INTO shipment SELECT \$1 ->> 'key'" >/dev/null
    expect "$(helm template deploy/helm/sendoff 2>&1 || true)" 'Set secret.name'
    printf '%s\n' 'image: {repository: localhost/sendoff}' 'secret: {name: shop, secretKey: key}' >"$scratch/values.yaml"
    echo "${destination%statement*}"'statement = { file = "/run/secrets/sendoff/statement" }' >"$scratch/sendoff.toml"
    helm lint --strict --quiet deploy/helm/sendoff --values "$scratch/values.yaml"

    release --set ingress.enabled=true,ingress.host=sendoff.example.com,ingress.tlsSecretName=tls,serviceMonitor.enabled=true
    kubectl get service/sendoff poddisruptionbudget/sendoff ingress/sendoff servicemonitor/sendoff >/dev/null
    expect_delivery
    token=$(podman exec chart sendoff tokens create prometheus --role viewer)
    for host in sendoff.ops sendoff.ops.svc sendoff.ops.svc.cluster.local sendoff.example.com; do
        expect "$(get --header "Host: $host" --oauth2-bearer "$token" http://127.0.0.1:3000/metrics)" 'sendoff_database_up 1'
    done

    release --set only=relay
    expect_delivery
    expect "$(get http://127.0.0.1:3000/login 2>&1 || true)" 404
    podman rm --force chart >/dev/null
    helm uninstall sendoff >/dev/null
    [[ -z $(kubectl get all,configmap,poddisruptionbudget --selector app.kubernetes.io/name=sendoff --output name) ]] ||
        fail "Uninstalling left something behind."
    stop_last
    stop_last
}
