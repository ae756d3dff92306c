#pragma once

#include <string_view>

namespace probate::audit {

/// What gets into a file beside the data, when standard error is saved too or a terminal is copied.
enum class NonDataLine {
  None,
  /// A warning, a log line, a prompt or a Markdown fence.
  Harmless,
  /// kubectl could not get something.
  Failure,
  /// The heading of `kubectl get` without `-o`.
  TableHeading,
};

NonDataLine classifyLine(std::string_view line);

}  // namespace probate::audit
