# Holds the bug and the fix each to its own variant of the model.
model: ../../percona.probate
set: {design: [reported, fix-live-list], scenario: finished-backup}
crds: [crds.yaml]
setup: [backup.yaml]
apply: [cluster.yaml]
operators:
  - name: operator
    command: [../bin/percona, "--design={design}"]
