# Holds the bug and the fix each to its own variant of the model.
model: ../../gallery/ibm-csi-cluster-role-with-namespaced-owner.probate
set: {design: [reported, finalizer], scenario: plain}
crds: [crds.yaml]
apply: [driver.yaml]
operators:
  - name: drivers
    command: [../bin/ibm-csi, "--design={design}"]
