#!/usr/bin/env bash
# threads.sh PROGRAM: briefly runs each part of Probate that uses threads. PROGRAM is built for ThreadSanitizer, which
# makes it fail at a data race.
set -euxo pipefail
cd "$(dirname "$0")/.."
probate=$1
TSAN_OPTIONS=help=1 "$probate" --version 2>&1 | grep ThreadSanitizer >/dev/null
export TSAN_OPTIONS=halt_on_error=1

# Variants side by side, and then one search on several threads.
"$probate" check examples/quickstart.probate --threads 4 >/dev/null
"$probate" check examples/percona.probate --threads 4 --set design=fix --set scenario=running-backup >/dev/null
"$probate" check examples/quickstart.probate --threads 4 --engine random --runs 400 >/dev/null
"$probate" check examples/quickstart.probate --threads 4 --engine smt >/dev/null
"$probate" check examples/quickstart.probate --threads 4 --stress >/dev/null
