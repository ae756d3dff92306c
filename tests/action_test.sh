#!/usr/bin/env bash
# action_test.sh ARCHIVE: runs the GitHub Action's own steps, with the files and variables that a runner gives them.
set -euxo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
archive=$(readlink -f "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export RUNNER_TEMP=$scratch GITHUB_OUTPUT=$scratch/output GITHUB_PATH=$scratch/path
export GITHUB_STEP_SUMMARY=$scratch/summary
mkdir -p "$scratch/workspace/their models/deep"
cd "$scratch/workspace"

output() { sed -n "s/^$1=//p" "$GITHUB_OUTPUT"; }

# step STATUS NAME [VARIABLE=VALUE]...: the step must exit with that status.
step() {
  local status=0
  : >"$GITHUB_OUTPUT"
  : >"$GITHUB_STEP_SUMMARY"
  env PROBATE_COMMAND=check PROBATE_FILES= PROBATE_FLAGS= "${@:3}" "$root/scripts/action" "$2" >"$scratch/log" ||
    status=$?
  ((status == $1)) || { cat "$scratch/log" && exit 1; }
}

step 0 locate ARCHIVE="$archive"
test -z "$(output key)"
step 2 install ARCHIVE=missing.tar.gz
step 0 install ARCHIVE="$archive"
PATH=$(<"$GITHUB_PATH"):$PATH

cp "$root/examples/quickstart.probate" 'their models/deep/good.probate'
step 0 run PROBATE_FILES='their models/**/*.probate' PROBATE_FLAGS=$'--threads 1\n--no-caveats'
jq --exit-status '.runs[0].results == []' "$(output sarif)"
probate report "$(output results)" | grep 'As expected'

# The step fails, and still leaves what the next one uploads.
sed '/^expect/d' "$root/examples/quickstart.probate" >'their models/bad.probate'
step 1 run PROBATE_FILES=$'their models/deep/*.probate\n  their models/bad.probate\n' PROBATE_FLAGS=--no-caveats
test "$(output status)" = 1
grep -F 'outlives Database' "$GITHUB_STEP_SUMMARY"
jq --exit-status '.runs[0].results[0] | .level == "error" and
  .locations[0].physicalLocation.artifactLocation.uri == "their%20models/bad.probate"' "$(output sarif)"

echo 'controller {' >broken.probate
step 2 run PROBATE_FILES=broken.probate
grep '^    broken.probate:1:' "$GITHUB_STEP_SUMMARY"
test -z "$(output sarif)"
step 2 run PROBATE_FILES=$'their models/deep/*.probate\nmoved/*.probate'
grep -F 'No file matches moved/*.probate' "$scratch/log"
step 2 run
