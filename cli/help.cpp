#include "cli/help.h"

#include <fmt/core.h>

#include <map>

#include "base/version.h"

namespace probate {
namespace {

struct Example {
  std::string_view command;
  std::string_view arguments;
  std::string_view purpose;
};

constexpr auto examples = std::to_array<Example>({
    {"test", "--crds config/crd/bases --apply config/samples/database.yaml -- bin/manager",
     "Test an operator's binary"},
    {"test", "probate.yaml --save traces", "Read the same from a file, and save what fails"},
    {"test", "probate.yaml --model operator.probate --set design=fix", "Hold the operator to a model"},
    {"test", "probate.yaml --replay traces/deletion-completes.json", "Run a saved failure as a regression test"},
    {"init", "--output operator.probate", "Start a model"},
    {"init", "--go-test", "Have 'go test' run the module's models and tests"},
    {"check", "operator.probate", "Check every variant against every property"},
    {"check", "operator.probate --format html --output review.html", "Write a page for a design review"},
    {"check", "operator.probate --set design=fix --stress --timeout 60", "See how many faults a fix survives"},
    {"check", "operator.probate --shard 1/3 --format json --output 1.json", "Do a third of the work"},
    {"report", "1.json 2.json 3.json --format markdown", "Merge the shards into a pull request comment"},
    {"replay", "operator.probate traces/leak.json", "See whether a saved counterexample still fits the model"},
    {"replay", "operator.probate traces/leak.json --kubeconfig test.yaml", "Act it out on a test cluster"},
    {"audit", "--kubeconfig prod.yaml --namespace shop", "Ask a cluster what is stuck or has leaked; it only reads"},
    {"audit", "--kubeconfig prod.yaml --min-age 30m --baseline accepted.json",
     "Fail a nightly job only on what is new"},
    {"audit", "dump.yaml", "Check what 'kubectl get KIND,secrets -o yaml --show-managed-fields' gave"},
    {"audit", "audit.log audit-1.log.gz --owner example.com/cleanup=my-operator", "Find races in audit logs"},
    {"init", "--from dump.yaml --output operator.probate", "Start a model from a cluster's objects"},
    {"export", "operator.probate --set design=fix --to promela", "Hand one variant to SPIN"},
    {"conform", "--recorded cases.jsonl", "Compare the Kubernetes rules with a recording"},
    {"conform", "--kubeconfig test.yaml --runs 50", "Compare them with a test cluster"},
    {"conform", "--kubeconfig test.yaml --concurrent 50", "The same, with calls that overlap"},
    {"completion", "bash > ~/.local/share/bash-completion/completions/probate", "Complete commands and flags in bash"},
    {"man", "| man -l -", "Read the man page"},
});

constexpr auto exitStatuses =
    std::to_array<std::string_view>({"everything is as the model expects", "something is not", "bad input or usage",
                                     "nothing is unexpected, but something is undecided", "an internal error"});

std::string exampleText(const Example& example) {
  return fmt::format("  # {}\n  probate {} {}\n", example.purpose, example.command, example.arguments);
}

std::string roff(std::string_view text) {
  std::string result = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
  for (const char c : text) {
    if (c == '-' || c == '\\') result += '\\';
    result += c == '\\' ? 'e' : c;
  }
  return result;
}

std::string synopsis(const CLI::App& command) {
  std::string text = fmt::format("\\fBprobate {}\\fR", command.get_name());
  bool hasFlags = false;
  for (const CLI::Option* option : command.get_options()) {
    hasFlags = hasFlags || (!option->get_positional() && option != command.get_help_ptr());
    if (option->get_positional())
      text += fmt::format(" \\fI{}\\fR{}", option->get_name(), option->get_items_expected_max() > 1 ? "..." : "");
  }
  return text + (hasFlags ? " [\\fIflags\\fR]\n" : "\n");
}

std::string commandSection(const CLI::App& command) {
  std::string text = fmt::format(".SS {}\n{}.\n", command.get_name(), roff(command.get_description()));
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    const std::string type = option->get_type_name();
    text += fmt::format(".TP\n\\fB{}\\fR{}\n{}.\n", roff(option->get_name()),
                        type.empty() || option->get_items_expected_max() == 0 ? "" : " \\fI" + roff(type) + "\\fR",
                        roff(option->get_description()));
  }
  return text;
}

}  // namespace

void addExamples(CLI::App& app) {
  for (CLI::App* command : app.get_subcommands([](CLI::App*) { return true; })) {
    std::string text;
    for (const Example& example : examples) text += example.command == command->get_name() ? exampleText(example) : "";
    command->footer("Examples:\n" + text);
  }
  std::string footer = "Examples:\n" + exampleText(examples[0]) + exampleText(examples[1]) + exampleText(examples[2]) +
                       "\nExit status:\n";
  for (std::size_t status = 0; status < exitStatuses.size(); ++status)
    footer += fmt::format("  {}  {}\n", status, exitStatuses.at(status));
  app.footer(footer + "\n'probate COMMAND --help' has each command's flags and more examples.");
}

std::string manPage(const CLI::App& app) {
  std::string text = fmt::format(
      ".TH PROBATE 1 \"\" \"Probate {}\" \"User Commands\"\n.SH NAME\n"
      "probate \\- model checker for the deletion logic of Kubernetes operators\n.SH SYNOPSIS\n.nf\n",
      toolVersion());
  for (const CLI::App* command : commandsOf(app)) text += synopsis(*command);
  text += fmt::format(
      ".fi\n.SH DESCRIPTION\n{}\nIt runs a model of the design against the API server, the garbage collector,\n"
      "stale caches, crashes and API errors.\nIt tells the shortest story in which something goes wrong,\n"
      "or proves that there is none.\n.SH COMMANDS\n",
      roff(app.get_description()));
  for (const CLI::App* command : commandsOf(app)) text += commandSection(*command);
  text += ".SH EXIT STATUS\n";
  for (std::size_t status = 0; status < exitStatuses.size(); ++status)
    text += fmt::format(".TP\n.B {}\n{}\n", status, exitStatuses.at(status));
  text +=
      ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf it is not empty, reports on a terminal have no colour.\n.SH EXAMPLES\n";
  for (const Example& example : examples)
    text += fmt::format(".TP\n{}:\nprobate {} {}\n", roff(example.purpose), example.command, roff(example.arguments));
  return text + ".SH FILES\n.TP\n.I share/doc/probate\nThe manual and the examples, below the installation's prefix.\n";
}

}  // namespace probate
