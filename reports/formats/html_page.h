#pragma once

#include <string>
#include <string_view>

namespace probate {

/// A page with the reports' style, which loads nothing from anywhere. `title` is text, and `body` is HTML.
std::string htmlPage(std::string_view title, std::string_view body);

}  // namespace probate
