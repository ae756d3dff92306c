#!/usr/bin/env bash
# go_test.sh PROBATE: uses what `probate init --go-test` writes, in a Go module of its own.
set -euxo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$(readlink -f "$0")")/../scripts/common.sh"
find_go
PROBATE=$(readlink -f "$1")
export PROBATE
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/their module"/{models/parts,vendor,config,internal/controller}
cd "$scratch/their module"

# fails TEXT COMMAND...: the command must fail, and print the text.
fails() {
  if "${@:2}" >"$scratch/output" 2>&1; then exit 1; fi
  grep -F -- "$1" "$scratch/output" || { cat "$scratch/output" && exit 1; }
}
go_test() { go test -mod=mod -run TestProbate "$@" ./...; }

printf 'module example.com/operator\n\ngo 1.20\n' >go.mod
printf '/*\npackage of nothing\n*/\n\n// package other\npackage controller // import "x"\n' >internal/controller/doc.go
"$PROBATE" init --go-test
"$PROBATE" init --go-test --output internal/controller/models_test.go
grep -x 'package controller_test' internal/controller/models_test.go
fails 'exists already' "$PROBATE" init --go-test
fails 'end its name in _test.go' "$PROBATE" init --go-test --output models.go
test -z "$("$(go env GOROOT)/bin/gofmt" -l probate_test.go internal/controller/models_test.go)"
go vet -mod=mod ./...
rm probate_test.go
fails 'has no Probate model or test' go_test

# Neither an imported file, nor a vendored one, nor a manifest is a subtest.
cp "$root/tests/imports.probate" models
cp "$root/tests/parts/keys.probate" models/parts
"$PROBATE" init --output models/starter.probate
sed -i '/^expect/d' models/imports.probate
echo 'not a model' >vendor/broken.probate
printf 'kind: Pod\nspec:\n  command: [sh]\n' >config/pod.yaml
fails '--- FAIL: TestProbate/models/imports.probate' go_test
grep -F 'Why: ' "$scratch/output"
cp "$root/tests/imports.probate" models
go_test -v | tee "$scratch/output"
test "$(grep -c -- '--- PASS: TestProbate/' "$scratch/output")" = 2
fails 'no such file' env PROBATE=/nowhere/probate go test -mod=mod ./...

# The result above is cached, and a new file must not get it.
printf 'apply: pod.yaml\ncommand: [bin/manager]\ncolour: red\n' >config/races.yaml
fails 'probate test ./config/races.yaml: exit status 2' go_test -v
go_test -short -v | grep -F -- '--- SKIP: TestProbate/config/races.yaml'
