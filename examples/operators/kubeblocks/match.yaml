# Holds the bug and the fix each to its own variant of the model.
model: ../../kubeblocks.probate
set: {design: [pr, mutable], scenario: sharding}
crds: [crds.yaml]
apply: [restore.yaml]
operators:
  - name: apps
    command: [../bin/kubeblocks-apps, "--design={design}"]
  - name: dataProtection
    command: [../bin/kubeblocks-dataprotection, "--design={design}"]
