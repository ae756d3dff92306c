# Holds the bug and the fix each to its own variant of the model.
model: ../../gallery/rabbitmq-user-needs-deleted-secret.probate
set: {design: [reported, name-in-status], scenario: settled}
crds: [crds.yaml]
apply: [user.yaml]
operators:
  - name: users
    command: [../bin/rabbitmq-user, "--design={design}"]
