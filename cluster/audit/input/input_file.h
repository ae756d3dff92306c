#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cluster/audit/data/dump.h"
#include "cluster/audit/data/request.h"

namespace probate::audit {

/// What has been read of all the files, but for their requests.
struct Intake {
  std::vector<Dump> dumps;
  /// The events of audit logs, and those of them that have a request's result.
  std::size_t events = 0;
  std::size_t completions = 0;
  InputLine firstEvent;
  std::vector<Warning> warnings;
};

/// A snapshot, an audit log, or some of each.
class InputFile {
 public:
  InputFile(std::string_view path, Intake& intake);
  InputFile(InputFile&&) noexcept;
  ~InputFile();

  /// Reads on to the next request of a log, and gives `intake` what it passes. Nothing at the end. Throws InputError.
  std::optional<Request> nextRequest();

 private:
  /// Keeps simdjson out of this header.
  class Reading;
  std::unique_ptr<Reading> reading_;
};

}  // namespace probate::audit
