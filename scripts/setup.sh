# shellcheck shell=bash
# Finds or installs the tools that ./dev uses. It is sourced, from the repository's root.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/sendoff
oldest_rust_minor=95
# conda-forge has a wasm target to match this version.
conda_rust=1.96.0

say() { echo "==> $*" >&2; }

fail() {
    echo "dev: $*" >&2
    exit 1
}

has() { command -v "$1" >/dev/null; }

has_postgresql() {
    local initdb version
    for initdb in "$(command -v initdb)" /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb \
        /opt/homebrew/opt/postgresql*/bin/initdb /usr/local/opt/postgresql*/bin/initdb; do
        version=$("$initdb" --version 2>/dev/null) || continue
        [[ $version =~ [0-9]+ ]] && ((BASH_REMATCH[0] >= 15)) && return
    done
    return 1
}

# Prints the Debian packages that provide a need, unless it is already met.
packages_for() {
    case $1 in
    compiler) has cc && has c++ && has make || echo build-essential ;;
    openssl)
        # Without pkg-config on macOS, the build finds Homebrew's OpenSSL by itself.
        [[ $OSTYPE == darwin* ]] || { has openssl && pkg-config --exists openssl 2>/dev/null; } ||
            echo openssl libssl-dev pkg-config
        ;;
    postgresql) has_postgresql || echo postgresql ;;
    node) has node && has npm || echo nodejs npm ;;
    chromium) has chromium || has chromium-browser || has google-chrome || echo chromium fonts-noto-cjk ;;
    python) python3 -c 'import ensurepip' 2>/dev/null || echo python3 python3-venv ;;
    java) has javac || echo default-jdk-headless ;;
    maven) has mvn || echo maven ;;
    *) has "$1" || echo "$1" ;;
    esac
}

apt_install() {
    local as_root=(env)
    has apt-get || return
    if ((EUID != 0)); then
        has sudo || return
        as_root=(sudo env)
    fi
    say "Installing system packages: $*"
    "${as_root[@]}" apt-get update -qq >&2 &&
        "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@" >&2
}

need() {
    local name missing=''
    for name in "$@"; do
        missing+=" $(packages_for "$name")"
    done
    local packages
    read -r -a packages <<<"$missing"
    ((${#packages[@]} == 0)) || apt_install "${packages[@]}" ||
        fail "Install these, or your system's equivalents, and run this again: ${packages[*]}"
}

# Succeeds if the Rust on PATH is new enough and has these Cargo subcommands.
rust_is_usable() {
    local version tool
    version=$(rustc --version 2>/dev/null) || return
    [[ $version =~ \ 1\.([0-9]+) ]] && ((BASH_REMATCH[1] >= oldest_rust_minor)) || return
    for tool in "$@"; do
        cargo "$tool" --version >/dev/null 2>&1 || return
    done
}

has_wasm() { [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown 2>/dev/null) ]]; }

has_conda_rust() { [[ -x $cache/rust/bin/cargo && -d $cache/rust/lib/rustlib/wasm32-unknown-unknown ]]; }

# Installs packages from conda-forge in the folder that is named first.
conda_install() {
    local conda home=$1
    shift
    for conda in micromamba conda; do
        has "$conda" || continue
        say "Installing $* in $home"
        rm -rf "$home"
        "$conda" create --yes --quiet --prefix "$home" --override-channels --channel conda-forge "$@" >&2 && return
        rm -rf "$home"
    done
    return 1
}

install_conda_rust() {
    conda_install "$cache/rust" "rust=$conda_rust" "rust-std-wasm32-unknown-unknown=$conda_rust"
}

# Runs the Cargo of the oldest Rust that Sendoff supports.
oldest_cargo() {
    local version=1.$oldest_rust_minor
    local home=$cache/rust-$version
    if [[ -x $home/bin/cargo ]] || conda_install "$home" "rust=$version"; then
        RUSTC=$home/bin/rustc "$home/bin/cargo" "$@"
    else
        rustup run --install "$version" cargo "$@"
    fi
}

# The environment also holds a C compiler that does not see the system's libraries, so only Rust's own
# tools go on PATH.
use_conda_rust() {
    local tool
    mkdir -p "$cache/rust-tools"
    for tool in cargo cargo-clippy cargo-fmt clippy-driver rustc rustdoc rustfmt; do
        [[ -e $cache/rust-tools/$tool ]] || ln -sf "$cache/rust/bin/$tool" "$cache/rust-tools/$tool"
    done
    # Cargo looks for subcommands in its own folder first, unless that is on PATH.
    export PATH=$cache/rust-tools:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
}

# Without a network rustup waits for ever.
rustup_briefly() { perl -e 'alarm 180; exec @ARGV' rustup "$@" >&2; }

# Puts a Rust on PATH that has these Cargo subcommands and, if it can be had, the wasm target.
need_rust() {
    rust_is_usable "$@" && has_wasm && return
    if has_conda_rust || install_conda_rust; then
        use_conda_rust
        return
    fi
    if has rustup; then
        say "Asking rustup for what is missing"
        if ! rust_is_usable && rustup_briefly toolchain install stable --profile minimal; then
            export RUSTUP_TOOLCHAIN=stable
        fi
        rust_is_usable "$@" || rustup_briefly component add clippy rustfmt || true
        has_wasm || rustup_briefly target add wasm32-unknown-unknown || true
    fi
    rust_is_usable "$@" || fail "Install Rust 1.$oldest_rust_minor or later, or micromamba, and run this again."
    has_wasm || say "Rust has no wasm target here, so the console will work as it does without JavaScript."
}

need_wasm() {
    has_wasm || fail "This needs Rust's wasm target: rustup target add wasm32-unknown-unknown"
}

need_node_modules() {
    [[ end2end/node_modules/.package-lock.json -nt end2end/package-lock.json ]] && return
    say "Installing the browser tests' packages"
    (cd end2end && npm ci --no-audit --no-fund)
}
