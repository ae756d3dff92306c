#!/usr/bin/env bash
# installation.sh archive|deb|git|without-tests BUILD: uses Probate as another project would, in a scratch directory.
set -euxo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# consume CMAKE_OPTION...: builds tests/consumer, whose four tests must be the only ones, and must pass.
consume() {
  cp -r "$root/tests/consumer" 'their project'
  cmake -S 'their project' -B theirs -G Ninja "$@"
  cmake --build theirs --parallel "$(nproc)"
  ctest --test-dir theirs --output-on-failure | tee ctest.log
  grep -q '0 tests failed out of 4' ctest.log
}

# Makes bare/ a root with Debian's shell and basic commands, the libraries that those need, and nothing else.
make_bare_root() {
  local programs libraries
  mapfile -t programs < <(dpkg-query --listfiles coreutils dash | grep -E '^(/usr)?/bin/.')
  mapfile -t libraries < <(ldd "${programs[@]}" | grep -oP '\s\K/\S+' | sort -u)
  mkdir -p bare/{bin,tmp,opt}
  cp --dereference --target-directory bare/bin "${programs[@]}"
  ln -sf dash bare/bin/sh
  cp --dereference --parents --target-directory bare "${libraries[@]}"
}

# Sets `inside` to a command that runs its arguments in that root. proot needs no privilege at all.
find_way_in() {
  local way
  PATH=$PATH:/usr/sbin
  for way in 'chroot bare' 'unshare --map-root-user chroot bare' 'proot -w / -r bare'; do
    read -r -a inside <<<"$way"
    if "${inside[@]}" /bin/sh -c 'test ! -e /usr/bin'; then return; fi
  done
  echo "Neither chroot, a user namespace nor proot works here, so the archive cannot be tested." >&2
  exit 1
}

case $1 in
  archive)
    archive=$("$root/scripts/archive" made "$build")
    make_bare_root
    test -z "$(find bare -name 'libstdc++*' -o -name 'libz3*' -o -name 'cc' -o -name '*g++*')"
    mkdir 'bare/opt/some where:else'
    tar --extract --strip-components 1 --directory 'bare/opt/some where:else' --file "$archive"
    ln -s '/opt/some where:else/bin/probate' bare/bin/probate
    find_way_in
    # shellcheck disable=SC2016 # The shell in the root expands these.
    "${inside[@]}" /bin/sh -exc '
      PATH=/bin
      cd /tmp
      probate init --output model.probate
      probate check model.probate --engine all
      echo "always \"wrong\": false" >>model.probate
      if probate check model.probate --property wrong; then exit 1; else test $? = 1; fi
      LD_DEBUG=libs probate --version 2>loaded' | tee checked.log
    grep -F 'no-owned-secret-survives is violated' checked.log
    grep -F 'A fresh solver has confirmed' checked.log
    # Not even the C library is the root's, once the shell has handed over.
    grep -F 'calling init: /opt/some where:else/lib/probate/libc.so.6' bare/tmp/loaded
    if sed -n '/some where/,$p' bare/tmp/loaded | grep -E 'calling init: /(usr/)?lib'; then exit 1; fi
    "$root/tests/action_test.sh" "$archive"
    ;;
  deb)
    cpack --config "$build/CPackConfig.cmake" -B package
    dpkg-deb --field package/probate_*.deb Depends | grep libz3
    dpkg-deb --extract package/probate_*.deb 'some where'
    prefix="$scratch/some where/usr"
    if grep -r -e "$root" -e "$build" "$prefix/share/cmake"; then exit 1; fi
    "$prefix/bin/probate" check "$prefix/share/doc/probate/examples/quickstart.probate"
    ls "$prefix"/share/{man/man1/probate.1,bash-completion/completions/probate.bash,probate/editors/vscode}
    consume -DCMAKE_PREFIX_PATH="$prefix"

    # An operator in Go has no compiler to offer, and the two lines must be all that it needs.
    mkdir go
    "$prefix/bin/probate" init --output go/model.probate
    printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(Go LANGUAGES NONE)' \
      'find_package(Probate 0.1 REQUIRED)' 'probate_add_test(model.probate)' >go/CMakeLists.txt
    cmake --install "$build" --prefix "$scratch/installed"
    cmake -S go -B go/build -DCMAKE_PREFIX_PATH="$scratch/installed"
    ctest --test-dir go/build --no-tests=error
    touch go/operator.yaml
    echo 'probate_add_test(operator.yaml REPLAY traces/leak.json)' >>go/CMakeLists.txt
    cmake -S go -B go/build
    ctest --test-dir go/build --show-only --verbose --tests-regex '^probate.operator.leak$' |
      grep -F "\"test\" \"$scratch/go/operator.yaml\" \"--replay\" \"$scratch/go/traces/leak.json\""
    ;;
  git)
    # The working tree, not the last commit.
    git init --quiet --initial-branch main source
    mkdir -p source/.git/info
    echo "${build#"$root"}/" >source/.git/info/exclude
    git -C "$root" --git-dir "$scratch/source/.git" --work-tree . add .
    git -C source -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --no-verify --message tree
    # ThreadSanitizer cannot share a build with ASan, so CI has it share this one. Unoptimised, Clang is the quicker.
    export CCACHE_BASEDIR=$scratch CCACHE_NOHASHDIR=1
    consume -DPROBATE_GIT_URL="file://$scratch/source" -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Debug \
      -DCMAKE_CXX_FLAGS_DEBUG='-O0 -g1' -DPROBATE_SANITIZE="${PROBATE_TEST_THREADS:+thread}"
    if [[ -n ${PROBATE_TEST_THREADS:-} ]]; then
      "$root/tests/threads.sh" "$scratch/theirs/_deps/probate-build/bin/probate"
    fi
    ;;
  without-tests)
    cmake -S "$root" -B ours -G Ninja -DBUILD_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON
    ctest --test-dir ours --show-only | grep 'Total Tests: 0'
    test ! -e ours/tests
    ;;
  *) exit 2 ;;
esac
