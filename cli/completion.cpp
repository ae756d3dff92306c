#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/help.h"

namespace probate {
namespace {

/// What an option or a positional argument takes, going by the type name that its help shows.
struct Operand {
  enum class Kind { Nothing, Word, Choice, File, Directory };

  Kind kind;
  /// With spaces between.
  std::string choices;
};

Operand operandOf(const CLI::Option& option) {
  std::string type = option.get_type_name();
  if (option.get_items_expected_max() == 0) return {Operand::Kind::Nothing};
  if (type == "DIR") return {Operand::Kind::Directory};
  if (type == "FILE" || type.empty()) return {Operand::Kind::File};
  if (type.find('|') == std::string::npos) return {Operand::Kind::Word};
  std::replace(type.begin(), type.end(), '|', ' ');
  return {Operand::Kind::Choice, type};
}

std::string flagOf(const CLI::Option& option) { return "--" + option.get_lnames().at(0); }

std::string bashAction(const Operand& operand) {
  switch (operand.kind) {
    case Operand::Kind::Choice: return fmt::format("words='{}'", operand.choices);
    case Operand::Kind::File: return "compopt -o default";
    case Operand::Kind::Directory: return "compopt -o dirnames";
    case Operand::Kind::Nothing:
    case Operand::Kind::Word: break;
  }
  return ":";
}

std::string zshSpecification(const CLI::Option& option) {
  const Operand operand = operandOf(option);
  std::string action = " ";
  if (operand.kind == Operand::Kind::Choice) action = "(" + operand.choices + ")";
  if (operand.kind == Operand::Kind::File) action = "_files";
  if (operand.kind == Operand::Kind::Directory) action = "_files -/";
  if (option.get_positional())
    return fmt::format("{}:{}:{}", option.get_items_expected_max() > 1 ? "*" : "", option.get_name(), action);
  std::string help;
  for (const char c : option.get_description()) help += c == '[' || c == ']' ? std::string{'\\', c} : std::string{c};
  return fmt::format("*{}[{}]{}", flagOf(option), help,
                     operand.kind == Operand::Kind::Nothing ? "" : ":value:" + action);
}

std::string fishAction(const Operand& operand) {
  switch (operand.kind) {
    case Operand::Kind::Choice: return " -a " + shellWord(operand.choices);
    case Operand::Kind::File: return " -F";
    case Operand::Kind::Directory: return " -a '(__fish_complete_directories)'";
    case Operand::Kind::Nothing:
    case Operand::Kind::Word: break;
  }
  return "";
}

}  // namespace

std::string bashCompletion(const CLI::App& app) {
  std::string names;
  std::string cases;
  for (const CLI::App* command : commandsOf(app)) {
    const std::string& name = command->get_name();
    names += name + " ";
    std::vector<std::string> flags;
    Operand positional{Operand::Kind::Nothing};
    for (const CLI::Option* option : command->get_options()) {
      const Operand operand = operandOf(*option);
      if (option->get_positional()) {
        positional = operand;
        continue;
      }
      flags.push_back(flagOf(*option));
      if (operand.kind != Operand::Kind::Nothing)
        cases += fmt::format("    '{} {} '*) {} ;;\n", name, flags.back(), bashAction(operand));
    }
    cases += fmt::format("    '{0} '*' -') words='{1}' ;;\n    '{0} '*) {2} ;;\n", name, join(flags, " "),
                         bashAction(positional));
  }
  return fmt::format(R"(# shellcheck shell=bash
_probate() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} command=${{COMP_WORDS[1]}} words=
  ((COMP_CWORD > 1)) || command=
  case "$command ${{COMP_WORDS[COMP_CWORD - 1]}} ${{current:0:1}}" in
    ' '*) words='{}--help --version' ;;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -F _probate probate
)",
                     names, cases);
}

std::string zshCompletion(const CLI::App& app) {
  std::string names;
  std::string cases;
  for (const CLI::App* command : commandsOf(app)) {
    names += "\n      " + shellWord(command->get_name() + ":" + command->get_description());
    cases += fmt::format("    {})\n      _arguments", command->get_name());
    for (const CLI::Option* option : command->get_options())
      cases += " \\\n        " + shellWord(zshSpecification(*option));
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef probate
_probate() {{
  if ((CURRENT == 2)); then
    local -a names=({})
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _probate ]]; then _probate "$@"; else compdef _probate probate; fi
)",
                     names, cases);
}

std::string fishCompletion(const CLI::App& app) {
  std::string text = "complete -c probate -f\n";
  for (const CLI::App* command : commandsOf(app)) {
    text += fmt::format("complete -c probate -n __fish_use_subcommand -a {} -d {}\n", command->get_name(),
                        shellWord(command->get_description()));
    for (const CLI::Option* option : command->get_options()) {
      const Operand operand = operandOf(*option);
      std::string flag;
      if (!option->get_positional()) {
        flag = " -l " + option->get_lnames().at(0);
        if (operand.kind != Operand::Kind::Nothing) flag += operand.kind == Operand::Kind::File ? " -r" : " -x";
      }
      text += fmt::format("complete -c probate -n '__fish_seen_subcommand_from {}'{}{} -d {}\n", command->get_name(),
                          flag, fishAction(operand), shellWord(option->get_description()));
    }
  }
  return text;
}

}  // namespace probate
