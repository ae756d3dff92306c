# Holds the bug and the fix each to its own variant of the model.
model: ../../gallery/clickhouse-foreground-recreate-loop.probate
set: {design: [reported, skip-terminating], moment: any}
crds: [crds.yaml]
apply: [cluster.yaml]
operators:
  - name: clusters
    command: [../bin/clickhouse, "--design={design}"]
