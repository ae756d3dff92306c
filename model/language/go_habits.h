#pragma once

#include <string>
#include <string_view>

namespace probate {

/// What to write in place of a word or symbol from Go or controller-runtime, or "".
std::string goHabitHint(std::string_view word);

/// The same for a field or method of a Go object.
std::string goMemberHint(std::string_view member);

}  // namespace probate
