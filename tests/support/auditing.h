#pragma once

// Writes dumps and audit logs as kubectl and the API server would, and audits them.

#include <map>
#include <string>
#include <vector>

#include "base/json_input.h"
#include "tests/support/process.h"

namespace probate::test {

using Texts = std::vector<std::string>;

/// The text of a file in examples/cluster-samples/.
std::string sample(const std::string& name);
/// The same for tests/dumps/.
std::string savedDump(const std::string& name);

/// An object called as in "Database shop/orders" or "Tenant retail", with a UID made from that.
class Made {
 public:
  Made(const char* title) : Made(std::string(title)) {}
  Made(const std::string& title);

  Made& uid(const std::string& value) { return set("/metadata/uid", value); }
  Made& ownedBy(const Made& owner, bool blocks = true);
  Made& finalizer(const std::string& name, const std::string& manager = "");
  Made& terminating() { return set("/metadata/deletionTimestamp", "2026-01-01T10:00:00Z"); }
  Made& label(const std::string& key, const std::string& value);
  Made& set(const std::string& pointer, const Json& value);

  Json json;
};

std::string listOf(const std::vector<Made>& objects);

/// A log at level RequestResponse. A user whose name ends in "operator" is a service account.
class Log {
 public:
  Log& create(const std::string& user, const Made& object) { return add(user, "create", object, 201); }
  Log& update(const std::string& user, const Made& object) { return add(user, "update", object, 200); }
  /// A delete that leaves it Terminating, and one that removes it.
  Log& startDeleting(const std::string& user, Made object) { return add(user, "delete", object.terminating(), 200); }
  Log& remove(const std::string& user, const Made& object);
  /// The write that takes its last finalizer.
  Log& release(const std::string& user, Made object);
  Log& add(const std::string& user, const std::string& verb, const Made& object, int code);
  Log& wait(int seconds);
  /// Changes the latest event.
  Log& set(const std::string& pointer, const Json& value);

  [[nodiscard]] std::string text() const;

  std::vector<Json> events;

 private:
  int milliseconds_ = 0;
  int version_ = 0;
};

std::string linesOf(const std::vector<Json>& events);
std::vector<Json> eventsOf(const std::string& log);

/// A run of `probate audit --format json` on files with these contents, which are called 0, 1 and so on.
struct Audited {
  explicit Audited(const Texts& contents, const Texts& flags = {});

  /// Each as "error dangling-owner Secret shop/key", or with `rules` as "error no-owned-secret-survives ...".
  [[nodiscard]] Texts found(bool rules = false) const;
  /// The first finding on an object of that name.
  [[nodiscard]] Json on(const std::string& name) const;
  [[nodiscard]] std::string messageOn(const std::string& name) const { return on(name).value("message", ""); }

  Finished run;
};

inline Texts foundIn(const Log& log, const Texts& flags = {}) { return Audited({log.text()}, flags).found(); }

/// A Pod whose name the server has made up.
inline Made generated(int number, const Made& owner = "App ns/app") {
  return Made("Pod ns/web-" + std::to_string(number)).set("/metadata/generateName", "web-").ownedBy(owner);
}

}  // namespace probate::test
