#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/limits.h"
#include "check/smt/cube.h"
#include "check/smt/shared_update.h"

namespace probate {

/// A condition on a state, to be defined in SMT-LIB under this name.
struct Definition {
  std::string name;
  std::string meaning;
  Expr condition;
};

/// The system in SMT-LIB: its variables before and after a step, `initial`, `transition`, `well-formed` and these.
std::string systemText(const System& system, const std::vector<Definition>& definitions);

/// A self-contained script that is `unsat` exactly if the lemmas are true at the start, are kept by every step, and
/// exclude all the `forbidden` states.
std::string certificateText(const System& system, const std::vector<Definition>& forbidden,
                            const std::vector<Cube>& lemmas, const SharedUpdate& shared = {});

/// Writes such scripts for one system, and puts its steps into words only once.
class CertificateWriter {
 public:
  explicit CertificateWriter(const System& system, const SharedUpdate& shared = {});
  CertificateWriter(const CertificateWriter&) = delete;
  CertificateWriter& operator=(const CertificateWriter&) = delete;
  ~CertificateWriter();

  std::string textOf(const std::vector<Definition>& forbidden, const std::vector<Cube>& lemmas);

 private:
  class Script;
  friend std::string systemText(const System& system, const std::vector<Definition>& definitions);

  std::unique_ptr<Script> script_;
};

/// Reads the text in a solver that has seen nothing else. Throws LimitReached.
bool confirms(const std::string& certificate, Limits& limits);

}  // namespace probate
