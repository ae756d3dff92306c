#include "cli/failures.h"

#include "base/diagnostic.h"
#include "base/limits.h"
#include "base/streams.h"

namespace probate {
namespace {

std::string stopText(LimitReached::Kind kind) {
  switch (kind) {
    case LimitReached::Kind::Deadline: return "stopped by the time limit (--timeout)";
    case LimitReached::Kind::Memory: return "stopped by the memory limit (--memory)";
    case LimitReached::Kind::Interrupt:
    case LimitReached::Kind::Solver: break;
  }
  return "interrupted";
}

}  // namespace

ExitStatus reportingFailure(const std::function<ExitStatus()>& work) {
  try {
    return work();
  } catch (const InputError& error) {
    writeStandardError(error.what());
    return ExitStatus::BadInput;
  } catch (const LimitReached& limit) {
    writeStandardError("probate: error: " + stopText(limit.kind) + ", with no result\n");
    return ExitStatus::Undecided;
  } catch (const std::bad_alloc&) {
    writeStandardError("probate: error: out of memory\n");
    return ExitStatus::Undecided;
  } catch (const std::exception& error) {
    writeStandardError(std::string("probate: internal error: ") + error.what() +
                       "\nThis is a fault in Probate, not in the model. Please report it with the model.\n");
    return ExitStatus::Internal;
  }
}

}  // namespace probate
