# Holds the bug and the fix each to its own variant of the model.
model: ../../gallery/kubermatic-merge-patch-drops-finalizer.probate
set: {design: [reported, all-locked]}
crds: [crds.yaml]
apply: [cluster.yaml]
operators:
  - name: manager
    command: [../bin/kubermatic, "--design={design}"]
