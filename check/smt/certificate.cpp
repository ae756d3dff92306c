#include "check/smt/certificate.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "check/smt/encoding.h"
#include "check/smt/session.h"

namespace probate {
namespace {

/// Z3 indents each nested `let` further, which makes most of a large formula white space.
std::string flat(const z3::expr& term, char lineEnd = '\n') {
  std::string text;
  bool inIndent = false;
  for (const char c : term.to_string()) {
    if (!inIndent || c != ' ') text += c == '\n' ? lineEnd : c;
    inIndent = c == '\n' || (inIndent && c == ' ');
  }
  return text;
}

/// Not a `define-fun`: Z3 4.8 takes seconds to read a large one, and cannot be interrupted meanwhile.
std::string defined(const std::string& name, const std::string& meaning, const z3::expr& body) {
  return fmt::format("\n; {0}\n(declare-const {1} Bool)\n(assert (= {1}\n{2}))\n", printable(meaning), name,
                     flat(body));
}

}  // namespace

class CertificateWriter::Script {
 public:
  explicit Script(const System& system, SharedUpdate shared = {})
      : system_(system), shared_(std::move(shared)), before_(context_, system, ""), after_(context_, system, "'") {}

  std::string systemText(const std::vector<Definition>& definitions) {
    if (steps_.empty()) steps_ = stepsText();
    std::string text = steps_;
    for (const Definition& each : definitions) text += defined(each.name, each.meaning, before_.isTrue(each.condition));
    return text;
  }

  std::string stepsText() {
    const SymbolicStep step(system_, allCommands(system_), before_, after_, "command", context_, shared_);
    std::string text = "(set-logic QF_BV)\n\n; The state before a step and, with a prime, after it.\n";
    const auto declare = [&](const z3::expr& constant) {
      text += fmt::format("(declare-const {} {})\n", constant.to_string(), constant.get_sort().to_string());
    };
    for (std::size_t i = 0; i < system_.variables.size(); ++i) {
      declare(before_.variables()[i]);
      declare(after_.variables()[i]);
    }
    declare(step.selector());
    text += defined("initial", "The state at the start.", before_.is(Interpreter(system_).state()));
    text += defined("well-formed", "Each variable has one of its values.", before_.isWellFormed());
    text += defined("transition", "One step by the numbered command. Any other number changes nothing.",
                    step.relation() && after_.isWellFormed());
    return text;
  }

  std::string invariantText(const std::vector<Cube>& lemmas) {
    std::vector<std::string> parameters;
    for (const z3::expr& variable : before_.variables())
      parameters.push_back(fmt::format("({} {})", variable.to_string(), variable.get_sort().to_string()));
    std::string text =
        fmt::format("\n; The proof, a lemma on each line.\n(define-fun invariant ({}) Bool (and true\n{}\n",
                    join(parameters, " "), flat(before_.isWellFormed(), ' '));
    for (const Cube& lemma : lemmas) text += flat(!before_.isIn(lemma), ' ') + " ; lemma\n";
    text += "))\n";
    for (const auto& [name, state] : {std::pair("invariant-before", &before_), {"invariant-after", &after_}}) {
      std::string arguments;
      for (const z3::expr& variable : state->variables()) arguments += " " + variable.to_string();
      text += fmt::format("(define-fun {} () Bool {})\n", name,
                          arguments.empty() ? "invariant" : "(invariant" + arguments + ")");
    }
    return text;
  }

 private:
  z3::context context_;
  const System& system_;
  SharedUpdate shared_;
  SymbolicState before_;
  SymbolicState after_;
  std::string steps_;
};

CertificateWriter::CertificateWriter(const System& system, const SharedUpdate& shared)
    : script_(std::make_unique<Script>(system, shared)) {}

CertificateWriter::~CertificateWriter() = default;

std::string systemText(const System& system, const std::vector<Definition>& definitions) {
  return CertificateWriter::Script(system).systemText(definitions);
}

std::string certificateText(const System& system, const std::vector<Definition>& forbidden,
                            const std::vector<Cube>& lemmas, const SharedUpdate& shared) {
  return CertificateWriter(system, shared).textOf(forbidden, lemmas);
}

std::string CertificateWriter::textOf(const std::vector<Definition>& forbidden, const std::vector<Cube>& lemmas) {
  std::string text = script_->systemText(forbidden);
  text += script_->invariantText(lemmas);
  text +=
      "\n; Is the invariant false at the start, or broken by a step, or true of a forbidden state?\n"
      "(assert (or\n  (and initial (not invariant-before))\n  (and invariant-before transition (not invariant-after))";
  for (const Definition& each : forbidden) text += fmt::format("\n  (and invariant-before {})", each.name);
  return text + "))\n(check-sat)\n";
}

bool confirms(const std::string& certificate, Limits& limits) {
  Session fresh(limits);
  z3::solver solver = fresh.newSolver();
  try {
    solver.from_string(certificate.c_str());
    return !fresh.check(solver, z3::expr_vector(fresh.context()));
  } catch (const z3::exception& error) {
    fresh.poll();
    if (isOutOfMemory(error)) throw;
    return false;
  }
}

}  // namespace probate
