# Functions that the stages share. Sourced from the root of the repository.

# Holds the tools and target folders of the fuzzers and the slow checks. Several checkouts can use it in turn.
cache=$(realpath -m "${OPAL_DSS_CACHE:-target/cache}")

# apt_install PACKAGE...: installs Debian packages, unless they are all there.
apt_install() {
    local installed as_root=()
    installed=$(dpkg-query -W -f='${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed || true)
    ((installed < $#)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

install_cargo_fuzz() {
    cargo fuzz --version 2>/dev/null || cargo install cargo-fuzz --version 0.13.2 --locked
}

# conda_install FOLDER PACKAGE...: installs conda-forge packages. Options go to micromamba.
conda_install() {
    local folder=$1
    shift
    [[ ! -e $folder/installed ]] || return 0
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@"
    touch "$folder/installed"
}

# build_in NAME: has cargo build in a folder of the cache, as cheaply as it can.
build_in() {
    export CARGO_TARGET_DIR=$cache/build/$1 CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
}

# forget_our_packages [OPTION...]: cargo tells what has changed by modification times, so it could
# take what another checkout built for this one's.
forget_our_packages() {
    cargo clean --quiet -p opal-dss-derive -p opal-dss -p opal-rml -p opal-pmix -p dss-cli "$@"
}

# stages STAGE...: runs each, which is the name of a script in .ci with any arguments.
stages() {
    for stage; do
        echo "=== $stage (after $((SECONDS / 60)) min)"
        # Split into words on purpose.
        .ci/$stage
    done
}

# start_second_lane COMMAND...: compiling the library takes one core, so this uses the other. Its output
# is kept until `end_second_lane`, which waits for it and has its status.
start_second_lane() {
    lane_log=$(mktemp)
    set -m
    (renice 10 "$BASHPID" >/dev/null && "$@") >"$lane_log" 2>&1 </dev/null &
    lane=$!
    set +m
    trap 'kill -- "-$lane" 2>/dev/null || true; rm "$lane_log"' EXIT
}

end_second_lane() {
    local status=0
    wait "$lane" || status=$?
    cat "$lane_log"
    return "$status"
}
