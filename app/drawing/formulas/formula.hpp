#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <optional>
#include "app/drawing/drawing.hpp"

/// Mathematics in a part of TeX's notation, which docs/decks.md lists.
namespace llmx {

/// A formula, or any part of one.
struct Formula {
  enum class Kind : std::uint8_t {
    row,       // `parts`, side by side
    sign,      // `text`
    space,     // `ems`
    fraction,  // parts: above, below
    root,      // parts: what is under the sign, and the degree
    scripts,   // parts: the base, the subscript, the superscript
    fence,     // parts: the opening sign, what it encloses, the closing sign. The signs grow.
    accent     // `text` names it, and it stands over the one part
  };
  /// Decides the space on either side.
  enum class Role : std::uint8_t {
    ordinary,
    function,  // such as log
    limit,     // such as max, which takes its scripts above and below where there is room
    large,     // such as ∑, which does so too
    binary,
    relation,
    opening,
    closing,
    punctuation
  };

  Kind kind = Kind::row;
  Role role = Role::ordinary;
  std::string text = {};
  Face face = Face::regular;
  float ems = 0;
  std::vector<Formula> parts = {};

  /// A part that is left out is an empty row.
  bool empty() const { return kind == Kind::row && parts.empty(); }
};

/// Gives a row. Throws an Error that names what it cannot read.
Formula parse_formula(std::string_view tex);

/// On one line, with all the brackets that this needs: (1/2)x, 1/(2x), e^(x_i).
std::string readable_formula(const Formula& formula);

/// What a command without arguments stands for. `name` has no backslash.
std::optional<Formula> symbol_named(std::string_view name);
/// One character, as it was typed.
Formula symbol_typed(std::string_view character);

/// A letter or digit as \mathbb or \mathcal gives it. Empty where the built-in fonts have none.
std::string double_struck(char character);
std::string calligraphic(char character);

}  // namespace llmx
