#pragma once

#include <set>
#include <string>

namespace probate::audit {

/// Makes names of the language out of a cluster's, each different from the others and from all that a model needs.
class Identifiers {
 public:
  Identifiers();

  /// "dbOperator" of "db-operator", or with `capital` "DbOperator". `fallback` goes first if no letter does.
  std::string make(std::string_view text, std::string_view fallback, bool capital = false);

 private:
  std::set<std::string> taken_;
};

}  // namespace probate::audit
