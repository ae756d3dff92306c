#include "reports/formats/matrix.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "reports/results/entry.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

constexpr std::size_t gap = 2;

struct Cell {
  std::string text;
  Tone tone = Tone::Plain;
};
using Column = std::vector<Cell>;

std::size_t widthOf(const Column& column) {
  std::size_t width = 0;
  for (const Cell& cell : column) width = std::max(width, displayWidth(cell.text));
  return width + gap;
}

std::size_t widthOf(const std::vector<Column>& columns) {
  std::size_t width = gap;
  for (const Column& column : columns) width += widthOf(column);
  return width;
}

std::string tableText(const std::vector<Column>& columns, const Style& style) {
  std::vector<std::string> lines(columns[0].size(), std::string(gap, ' '));
  for (const Column& column : columns) {
    const std::size_t width = widthOf(column);
    for (std::size_t row = 0; row < lines.size(); ++row)
      lines[row] += style.cell(column[row].text, width, column[row].tone);
  }
  std::string text;
  for (const std::string& line : lines) text += endLine(line);
  return text;
}

Cell cellOf(const Result& result) {
  Cell cell{std::string(nameOf(result.verdict)), result.verdict == Verdict::Holds ? Tone::Good : Tone::Caution};
  std::vector<std::string> verdicts;
  verdicts.reserve(result.byEngine.size());
  for (const Verdict verdict : result.byEngine) verdicts.emplace_back(nameOf(verdict));
  if (!verdicts.empty()) cell.text = join(verdicts, " / ");
  if (result.verdict == Verdict::NotFound) cell.tone = Tone::Plain;
  if (result.verdict == Verdict::Ignored) cell = {std::string(nameOf(result.verdict)), Tone::Faint};
  if (result.vacuity != Vacuity::None) cell = {cell.text + "*", Tone::Faint};
  if (!result.caveats.empty()) cell = {cell.text + "^", Tone::Caution};
  if (result.standing() == Standing::Unexpected) cell = {cell.text + "!", Tone::Bad};
  if (result.standing() == Standing::Open && result.verdict == Verdict::NotFound)
    cell = {cell.text + "?", Tone::Caution};
  return cell;
}

/// What tells the variants apart, a column each, with its name on top.
std::vector<Column> variantColumns(const ModelResult& checked) {
  std::vector<Column> columns;
  for (std::size_t option = 0; option < checked.model.options.size(); ++option) {
    columns.push_back({{checked.model.options[option].name, Tone::Bold}});
    for (const VariantResult& each : checked.variants)
      columns.back().push_back({spell(each.variant.options[option].value)});
  }
  for (const Fault fault : varyingBudgets(checked)) {
    columns.push_back({{fmt::format("({})", budgetTitle(fault)), Tone::Faint}});
    for (const VariantResult& each : checked.variants)
      columns.back().push_back({std::to_string(each.budgets[fault]), Tone::Faint});
  }
  return columns;
}

/// A row for each property. This reads best, but has room for only a few variants.
std::vector<Column> byProperty(const ModelResult& checked) {
  std::vector<Column> columns(checked.variants.size() + 1);
  for (const Column& heading : variantColumns(checked)) {
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].push_back({heading[i].text, heading[0].tone});
  }
  for (std::size_t property = 0; property < checked.properties.size(); ++property) {
    columns[0].push_back({requirementName(checked.model, checked.properties[property])});
    for (std::size_t i = 0; i < checked.variants.size(); ++i)
      columns[i + 1].push_back(cellOf(checked.variants[i].results[property]));
  }
  return columns;
}

/// One table of variants, under a staircase of names that each end above their column.
std::string staircaseTable(std::vector<Column> columns, const std::vector<std::string>& names, const Style& style) {
  const std::size_t first = columns.size() - names.size();
  std::vector<std::size_t> starts = {
      widthOf(std::vector<Column>(columns.begin(), columns.begin() + static_cast<std::ptrdiff_t>(first)))};
  std::size_t shift = 0;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t needed = gap + displayWidth(names[i]) + 2;
    shift = std::max(shift, needed - std::min(needed, starts[i]));
    starts.push_back(starts[i] + widthOf(columns[first + i]));
  }
  std::string text;
  for (std::size_t i = names.size(); i-- > 0;) {
    std::string line = std::string(shift + starts[i] - displayWidth(names[i]) - 2, ' ') +
                       style.paint(names[i], Tone::Bold) + style.paint(" -", Tone::Faint);
    for (std::size_t rail = i; rail < names.size(); ++rail)
      line += style.cell(rail == i ? "+" : "|", widthOf(columns[first + rail]), Tone::Faint);
    text += endLine(line);
  }
  Column& last = columns[first - 1];
  last[0].text += std::string(widthOf(last) - gap - displayWidth(last[0].text) + shift, ' ');
  return text + tableText(columns, style);
}

/// Whether a column would only say `holds` all the way down, with nothing that a reader must find the variant of.
bool isUneventful(const ModelResult& checked, std::size_t property) {
  const bool isDeclared = checked.model.declarationOf(checked.properties[property]) != nullptr;
  return std::all_of(checked.variants.begin(), checked.variants.end(), [&](const VariantResult& each) {
    const Result& result = each.results[property];
    const auto isOpen = [](Verdict verdict) { return verdict == Verdict::Unknown || verdict == Verdict::Violated; };
    return result.verdict == Verdict::Holds && result.standing() == Standing::AsExpected &&
           std::none_of(result.byEngine.begin(), result.byEngine.end(), isOpen) &&
           (!isDeclared || result.vacuity == Vacuity::None);
  });
}

/// A row for each variant. Properties that do not fit go on in another table.
std::string byVariant(const ModelResult& checked, const Style& style) {
  std::vector<std::size_t> shown;
  std::vector<std::string> everywhere;
  for (std::size_t property = 0; property < checked.properties.size(); ++property) {
    if (isUneventful(checked, property)) {
      everywhere.push_back(requirementName(checked.model, checked.properties[property]) +
                           reservationsText(checked, property));
    } else {
      shown.push_back(property);
    }
  }
  std::vector<std::string> tables;
  for (auto property = shown.begin(); property != shown.end();) {
    std::vector<Column> columns = variantColumns(checked);
    std::vector<std::string> names;
    for (; property != shown.end(); ++property) {
      Column column = {{"|", Tone::Faint}};
      for (const VariantResult& each : checked.variants) column.push_back(cellOf(each.results[*property]));
      if (!names.empty() && widthOf(columns) + widthOf(column) > style.tableWidth + gap) break;
      names.push_back(requirementName(checked.model, checked.properties[*property]));
      columns.push_back(std::move(column));
    }
    tables.push_back(staircaseTable(columns, names, style));
  }
  if (!everywhere.empty())
    tables.push_back(
        style.paragraph(fmt::format("Holds in every variant: {}.", enumerate(everywhere)), gap, Tone::Good));
  return join(tables, "\n");
}

std::string legend(const Report& report, const ModelResult& checked, bool hasEveryProperty, const Style& style) {
  std::set<Verdict> verdicts;
  std::set<Standing> standings;
  std::vector<std::string> vacuities;
  std::set<std::string> excuses;
  bool hasCaveats = false;
  std::vector<bool> isInWords(checked.properties.size());
  for (std::size_t property = 0; property < isInWords.size(); ++property)
    isInWords[property] = !hasEveryProperty && isUneventful(checked, property);
  for (const VariantResult& variant : checked.variants) {
    for (const Result& result : variant.results) {
      verdicts.insert(result.verdict);
      verdicts.insert(result.byEngine.begin(), result.byEngine.end());
      if (result.verdict != Verdict::Unknown) standings.insert(result.standing());
      if (result.verdict == Verdict::Ignored)
        excuses.insert(fmt::format("{}, because {}", result.property, result.reason));
      if (isInWords[&result - variant.results.data()]) continue;
      hasCaveats = hasCaveats || !result.caveats.empty();
      const std::string vacuity(vacuityText(result.vacuity));
      if (result.vacuity != Vacuity::None && std::count(vacuities.begin(), vacuities.end(), vacuity) == 0)
        vacuities.push_back(vacuity);
    }
  }
  std::string text;
  const auto explain = [&](bool used, std::string_view mark, const std::string& meaning) {
    constexpr std::size_t markWidth = 11;
    if (!used) return;
    for (const std::string& line : wrap(meaning, style.width - std::min(style.width / 2, gap + markWidth)))
      text += "  " + style.cell(std::exchange(mark, ""), markWidth) + style.paint(line, Tone::Faint) + "\n";
  };
  const std::string within =
      "with " + allowanceText(checked.variants[0].budgets, varyingBudgets(checked)) + exemptionsText(checked);
  std::vector<std::string> engines;
  engines.reserve(report.parts.size());
  for (const Report& part : report.parts) engines.emplace_back(nameOf(part.engine));
  explain(!engines.empty(), "a / b / c", "the verdicts of the engines " + join(engines, " / "));
  explain(verdicts.contains(Verdict::Holds), "holds",
          (!report.canProve() ? "a run shows it possible " : "proved ") + within);
  explain(verdicts.contains(Verdict::NotFound), "not-found",
          (!report.canProve() ? "not proved: no generated run found one, " : "not proved, and no run was found, ") +
              within);
  explain(verdicts.contains(Verdict::Unknown), "unknown", "a limit stopped the check");
  for (const std::string& excuse : excuses) explain(true, "ignored", excuse);
  explain(!vacuities.empty(), "*", "vacuous: " + join(vacuities, ", or "));
  explain(hasCaveats, "^", "a rarer fault than those breaks it; see the caveats below");
  explain(standings.contains(Standing::Unexpected), "!", "not what the model expects");
  explain(standings.contains(Standing::Open), "?",
          "the model expects a run that was not found; try more --runs, or the exhaustive engine");
  return text;
}

}  // namespace

std::string matrixText(const Report& report, const ModelResult& checked, const Style& style) {
  if (checked.properties.empty()) return "";
  const std::vector<Column> few = byProperty(checked);
  const bool fits = checked.variants.size() == 1 || widthOf(few) <= style.width;
  return (fits ? tableText(few, style) : byVariant(checked, style)) + "\n" + legend(report, checked, fits, style);
}

}  // namespace probate
