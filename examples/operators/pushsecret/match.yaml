# Holds the bug and the fix each to its own variant of the model.
model: ../../gallery/pushsecret-policy-change-strands-finalizer.probate
set: {design: [reported, remove-on-none], order: edit-first}
crds: [crds.yaml]
setup: [webhook.yaml]
apply: [pushsecret.yaml]
operators:
  - name: pushSecrets
    command: [../bin/pushsecret, "--design={design}"]
    env: {WEBHOOK_PORT: "{webhookPort}"}
