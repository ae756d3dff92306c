# Holds the bug and the fix each to its own variant of the model.
model: ../../gallery/cnpg-database-finalizer-after-downtime.probate
set: {design: [reported, watch-databases], installed: elsewhere}
crds: [crds.yaml]
apply: [database.yaml]
operators:
  - name: operator
    command: [../bin/cnpg, "--design={design}"]
