#include <fmt/format.h>

#include "app/drawing/formulas/formula.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

const Formula& without_braces(const Formula& formula) {
  const Formula* inner = &formula;
  while (inner->kind == Formula::Kind::row && inner->parts.size() == 1) inner = inner->parts.data();
  return *inner;
}

/// In brackets, unless nothing could be taken to end it early: a letter, a number, or what has brackets of its own.
std::string as_operand(const Formula& formula) {
  const Formula& own = without_braces(formula);
  const std::string text = readable_formula(own);
  const bool is_one_sign = own.kind == Formula::Kind::sign && !own.text.empty() &&
                           (utf8::first_grapheme(own.text) == own.text.size() ||
                            own.text.find_first_not_of("0123456789.") == std::string::npos);
  return is_one_sign || own.kind == Formula::Kind::root || own.kind == Formula::Kind::accent ? text : "(" + text + ")";
}

/// Beside anything else, a fraction needs brackets round the whole of it.
std::string as_neighbour(const Formula& formula) {
  return without_braces(formula).kind == Formula::Kind::fraction ? as_operand(formula) : readable_formula(formula);
}

std::string readable_row(const std::vector<Formula>& parts) {
  using Role = Formula::Role;
  if (parts.size() == 1) return readable_formula(parts[0]);
  std::string text;
  bool wants_space = false;
  for (const Formula& part : parts) {
    if (part.kind == Formula::Kind::space) {
      wants_space = wants_space || part.ems > 0;
      continue;
    }
    const bool is_infix = part.role == Role::relation || (part.role == Role::binary && !text.empty());
    const bool is_named = part.role == Role::function || part.role == Role::limit || part.role == Role::large;
    const bool clings = part.role == Role::closing || part.role == Role::punctuation;
    if (!text.empty() && !clings && (wants_space || is_infix || is_named)) text += ' ';
    text += as_neighbour(part);
    // A space ends a script: x_i y.
    wants_space =
        is_infix || is_named || part.role == Role::punctuation || without_braces(part).kind == Formula::Kind::scripts;
  }
  return text;
}

}  // namespace

std::string readable_formula(const Formula& formula) {
  const std::vector<Formula>& parts = formula.parts;
  switch (formula.kind) {
    case Formula::Kind::row: return readable_row(parts);
    case Formula::Kind::sign:
      return formula.face == Face::bold && formula.role == Formula::Role::ordinary ? "bold(" + formula.text + ")"
                                                                                   : formula.text;
    case Formula::Kind::space: return "";
    case Formula::Kind::fraction: return as_operand(parts[0]) + "/" + as_operand(parts[1]);
    case Formula::Kind::root:
      return parts[1].empty() ? fmt::format("√({})", readable_formula(parts[0]))
                              : fmt::format("root({}, {})", readable_formula(parts[1]), readable_formula(parts[0]));
    case Formula::Kind::scripts:
      return (without_braces(parts[0]).kind == Formula::Kind::scripts ? as_operand(parts[0]) : as_neighbour(parts[0])) +
             (parts[1].empty() ? "" : "_" + as_operand(parts[1])) +
             (parts[2].empty() ? "" : "^" + as_operand(parts[2]));
    case Formula::Kind::fence: return parts[0].text + readable_formula(parts[1]) + parts[2].text;
    case Formula::Kind::accent: return fmt::format("{}({})", formula.text, readable_formula(parts[0]));
  }
  return "";
}

}  // namespace llmx
