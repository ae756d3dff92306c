#include "cluster/audit/starter/identifiers.h"

#include <cctype>

#include "model/language/lexer.h"
#include "model/language/types.h"

namespace probate::audit {

Identifiers::Identifiers()
    : taken_({"gc", "user", "Secret", "ConfigMap", "Namespace", "ignoreNotFound", "getLive", "listLive", "updateStatus",
              "patchStatus", "jsonPatch", "oneOf"}) {
  taken_.insert(reservedWords().begin(), reservedWords().end());
  for (const auto& value : errorTable) taken_.emplace(value.name);
  for (const auto& value : eventTable) taken_.emplace(value.name);
  for (const auto& value : policyTable) taken_.emplace(value.name);
}

std::string Identifiers::make(std::string_view text, std::string_view fallback, bool capital) {
  constexpr std::size_t longest = 60;
  std::string stem;
  bool startsWord = false;
  for (const unsigned char c : text.substr(0, longest)) {
    const bool isPart = c < 0x80 && std::isalnum(c) != 0;
    if (isPart) stem += static_cast<char>(startsWord ? std::toupper(c) : c);
    startsWord = !isPart;
  }
  if (stem.empty() || std::isdigit(static_cast<unsigned char>(stem[0])) != 0) stem.insert(0, fallback);
  stem[0] = static_cast<char>(capital ? std::toupper(stem[0]) : std::tolower(stem[0]));
  std::string name = stem;
  for (int number = 2; !taken_.insert(name).second; ++number) name = stem + std::to_string(number);
  return name;
}

}  // namespace probate::audit
