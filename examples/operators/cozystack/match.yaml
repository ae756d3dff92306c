# Holds the bug and the fix each to its own variant of the model.
model: ../../cozystack.probate
set: {design: [no-owner, app-accumulate], release: "1.34", start: empty}
crds: [crds.yaml]
apply: [tenant.yaml]
operators:
  - name: backups
    command: [../bin/cozystack, "--design={design}"]
