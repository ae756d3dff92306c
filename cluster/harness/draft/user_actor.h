#pragma once

#include "cluster/audit/starter/identifiers.h"
#include "cluster/harness/draft/observations.h"

namespace probate::harness {

/// The Namespaces that the user has deleted.
std::set<ObjectKey> deletedNamespaces(const Observations& seen);

/// The declarations that stand for a test's user in a draft, whose objects `labels` has. With the constant `fullUser`
/// set, the actor can make every sequence of writes to those that the user has made.
std::string userActorOf(const Observations& seen, const std::map<ObjectKey, std::string>& labels,
                        audit::Identifiers& names);

}  // namespace probate::harness
