# shellcheck shell=bash
# Tools for working on the console. Source it after scripts/servers.sh.

has_recent_node() {
    command -v npm >/dev/null && node -e 'const [major, minor] = process.versions.node.split(".").map(Number);
        process.exit(major > 22 || (major === 22 && minor >= 13) || (major === 20 && minor >= 19) ? 0 : 1)'
}

# Installs Node if it is missing or too old, and the console's pinned packages.
use_node_tools() {
    export PATH=$ROOT/target/node/bin:$PATH
    if ! has_recent_node; then
        if command -v micromamba >/dev/null; then
            micromamba create --quiet --yes --prefix "$ROOT/target/node" --channel conda-forge nodejs=22 >&2
        else
            apt_install nodejs npm
        fi
        has_recent_node || fail "The console's tools need Node 20.19, 22.13 or newer: https://nodejs.org"
    fi
    if ! cmp -s "$ROOT/web/package-lock.json" "$ROOT/web/node_modules/.installed.json"; then
        npm --prefix "$ROOT/web" ci --no-audit --no-fund --loglevel error >&2
        cp "$ROOT/web/package-lock.json" "$ROOT/web/node_modules/.installed.json"
    fi
}

# Exports TEST_CHROMIUM, unless it already names a browser.
use_browser() {
    use_node_tools
    if [[ -z ${TEST_CHROMIUM:-} ]]; then
        require chromium chromium
        TEST_CHROMIUM=$(command -v chromium)
    fi
    export TEST_CHROMIUM
}
