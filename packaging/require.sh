# shellcheck shell=bash
# Installs missing dependencies of ./dev and .ci/run, given as Debian package names.

# shellcheck disable=SC2034 # the scripts that source this file use the lists
{
    BUILD_PACKAGES=(libc6-dev meson ninja-build pkg-config flex bison libglib2.0-dev libcsv-dev)
    OPTIONAL_PACKAGES=(zlib1g-dev libzstd-dev libotf2-trace-dev)
    DEB_PACKAGES=(dpkg-dev)
    TEST_PACKAGES=(libcunit1-dev python3 git xz-utils "${DEB_PACKAGES[@]}")
    LINT_PACKAGES=(clang-format-22 clang-tidy-22 flake8 shellcheck git libcunit1-dev)
    FUZZ_PACKAGES=(clang-22 libclang-rt-22-dev)
    PLAYGROUND_PACKAGES=(meson ninja-build flex bison patch)
}

log_message() {
    echo "dev: $*" >&2
}

has_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# Without apt, a package counts as installed if its program or library is found.
has_package() {
    if has_apt; then
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
        return
    fi
    case $1 in
    libc6-dev) command -v cc ;;
    ninja-build) command -v ninja ;;
    libglib2.0-dev) pkg-config --exists glib-2.0 ;;
    libcsv-dev) cc -E -include csv.h -xc /dev/null ;;
    zlib1g-dev) pkg-config --exists zlib ;;
    libzstd-dev) pkg-config --exists libzstd ;;
    libcunit1-dev) pkg-config --exists cunit ;;
    libotf2-trace-dev) command -v otf2-config ;;
    libclang-rt-22-dev) command -v clang-22 ;;
    llvm-22) command -v llvm-ar-22 ;;
    xz-utils) command -v xz ;;
    dpkg-dev) command -v dpkg-shlibdeps ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

run_apt_get() {
    local sudo=()
    [[ $(id -u) == 0 ]] || sudo=(sudo)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0 "$@" >/dev/null
}

# require_packages PACKAGE...
require_packages() {
    local package missing=()
    for package; do
        has_package "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if has_apt && [[ ${NCSIM_INSTALL:-} != no ]]; then
        log_message "installing with apt-get: ${missing[*]}"
        run_apt_get update || log_message "apt-get update failed; using the cached package lists"
        run_apt_get install --yes --no-install-recommends "${missing[@]}" && return
    fi
    log_message "please install these packages, as Debian names them: ${missing[*]}"
    exit 1
}

# Debian 12's own GCC is too old for ncsim, but its archive has a recent enough Clang.
require_compiler() {
    local version
    version=$(cc -dumpversion 2>/dev/null) || version=0
    if [[ ! ${CC:-} ]] && ((${version%%.*} < 16)); then
        log_message "cc is not GCC 16 or later, so Clang 22 will build ncsim"
        require_packages clang-22 llvm-22
        export CC=clang-22 AR=llvm-ar-22
    fi
}

# require_node_modules DIRECTORY
require_node_modules() {
    command -v npm >/dev/null || { log_message "please install Node.js 26" && exit 1; }
    if [[ ! $1/node_modules/.package-lock.json -nt $1/package-lock.json ]]; then
        log_message "installing with npm: the packages of package.json"
        npm ci --prefix "$1" --engine-strict --ignore-scripts --loglevel=error >&2
    fi
}

# require_emscripten DIRECTORY: puts emcc on PATH, from conda-forge in DIRECTORY if there is none.
require_emscripten() {
    command -v emcc >/dev/null && return
    if [[ ! -x $1/bin/emcc ]]; then
        if [[ ${NCSIM_INSTALL:-} == no ]] || ! command -v micromamba >/dev/null; then
            log_message "please put emcc of Emscripten 4.0.9 or later on PATH" \
                "(https://emscripten.org/docs/getting_started/downloads.html)," \
                "or install micromamba, with which ./dev installs it"
            exit 1
        fi
        log_message "installing with micromamba: Emscripten, 2 GB in $1"
        micromamba create --quiet --yes --prefix "$1" --channel conda-forge emscripten=4.0.9 >&2
    fi
    export PATH=$1/bin:$PATH
}
