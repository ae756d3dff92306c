# Holds the bug and the fix each to its own variant of the model.
model: ../../quickstart.probate
set: {design: [finalizer-only, owner-reference]}
crds: [crds.yaml]
apply: [database.yaml]
operators:
  - name: databases
    command: [../bin/quickstart, "--design={design}"]
