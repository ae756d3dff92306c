# shellcheck shell=bash
# Shared by the scripts beside it. Everything here prints to standard error, so that a report on standard output
# stays clean.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/probate

build_packages=(g++ cmake ninja-build libcctz-dev libcli11-dev libcpp-httplib-dev libcurl4-openssl-dev libevent-dev
  libfmt-dev libfyaml-dev libgmock-dev libgtest-dev libicu-dev libprotozero-dev librapidcheck-dev libsimdjson-dev
  libssl-dev libz3-dev nlohmann-json3-dev pkgconf zlib1g-dev)
# shellcheck disable=SC2034 # Read by scripts/test.
# The tests give certificates to the stock solvers, models to SPIN, and reports and scripts to their real readers.
test_packages=(chromium clang cmark-gfm curl cvc5 dpkg-dev file fish git jq libxml2-utils mandoc nodejs proot spin z3
  zsh)
# shellcheck disable=SC2034 # Read by scripts/lint.
lint_packages=(clang-format eslint git node-typescript python3 shellcheck)

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    return 0 # Not Debian: CMake will name what it cannot find.
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then
    return 0
  fi
  echo "Installing missing Debian packages: ${missing[*]}" >&2
  if ((EUID != 0)); then
    as_root=(sudo)
  fi
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"; } \
    </dev/null >&2; then
    echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
    exit 2
  fi
}

# Runs a command, and shows what it printed only if it fails.
quietly() {
  local output
  if ! output=$("$@" 2>&1 </dev/null); then
    echo "$output" >&2
    exit 2
  fi
}

# configure DIRECTORY [CMAKE OPTION]...
configure() {
  local directory=$1
  shift
  if [[ ! -f $directory/CMakeCache.txt ]]; then
    set -- -G Ninja "$@"
  elif (($# == 0)) && [[ -f $directory/build.ninja || -f $directory/Makefile ]]; then
    return 0
  fi
  quietly cmake -S "$root" -B "$directory" "$@"
}

# build DIRECTORY TARGET [CMAKE OPTION]...
build() {
  local directory=$1 target=$2
  shift 2
  install_packages "${build_packages[@]}"
  mkdir -p "$directory"
  (
    flock 9 # Two scripts may be started at once.
    configure "$directory" "$@"
    local compile=(cmake --build "$directory" --target "$target" --parallel "$(nproc)")
    if [[ -x $directory/bin/probate ]]; then
      quietly "${compile[@]}"
    else
      echo "Building Probate in $directory. The first build takes a few minutes." >&2
      "${compile[@]}" </dev/null >&2 || exit 2
    fi
  ) 9>"$directory/.lock"
}

# install_from_conda FOLDER PACKAGE...: puts conda-forge packages into that folder of the cache.
install_from_conda() {
  local installer
  if ! installer=$(command -v micromamba || command -v conda); then
    echo "This needs $2 on PATH, or micromamba or conda to install it from conda-forge." >&2
    exit 2
  fi
  echo "Installing $2 in $cache/$1." >&2
  quietly "$installer" create --yes --prefix "$cache/$1" --override-channels --channel conda-forge "${@:2}"
  hash -r
}

# Go refuses to read a module that asks for a later release.
has_go() { (cd "$root/examples/operators" && go list -m) >/dev/null 2>&1; }

# Puts a Go on PATH that can build the sample operators.
find_go() {
  # A Go that is too old must not fetch another by itself.
  export GOTOOLCHAIN=local
  has_go && return
  local release
  release=$(sed -nE 's/^go ([0-9]+\.[0-9]+).*/\1/p' "$root/examples/operators/go.mod")
  unset GOROOT
  PATH=$cache/go-$release/bin:$PATH
  mkdir -p "$cache"
  (
    flock 9 # Two tests may be started at once.
    has_go || install_from_conda "go-$release" "go-nocgo=$release"
  ) 9>"$cache/go.lock"
  hash -r
  has_go || { echo "$cache/go-$release does not have Go $release." >&2 && exit 2; }
}
