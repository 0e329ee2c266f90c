#include "app/drawing/formulas/formula.hpp"

#include <array>

#include "core/base/utf8.hpp"

namespace llmx {
namespace {

struct SymbolGroup {
  Formula::Role role;
  Face face;
  /// Each is " name:sign".
  std::string_view entries;
};

constexpr std::array<SymbolGroup, 10> kSymbolGroups = {{
    {Formula::Role::ordinary, Face::italic,
     " alpha:α beta:β gamma:γ delta:δ epsilon:ε varepsilon:ε zeta:ζ eta:η theta:θ vartheta:ϑ iota:ι kappa:κ lambda:λ"
     " mu:μ nu:ν xi:ξ pi:π rho:ρ sigma:σ tau:τ upsilon:υ phi:φ varphi:φ chi:χ psi:ψ omega:ω"},
    {Formula::Role::ordinary, Face::regular,
     " Gamma:Γ Delta:Δ Theta:Θ Lambda:Λ Xi:Ξ Pi:Π Sigma:Σ Upsilon:Υ Phi:Φ Psi:Ψ Omega:Ω ell:ℓ infty:∞ nabla:∇"
     " partial:∂ top:T intercal:T dots:… ldots:… cdots:⋯ vdots:⋮ prime:′ forall:∀ exists:∃ emptyset:∅ neg:¬ int:∫"
     " vert:| Vert:‖ |:‖ %:% $:$ &:& #:# _:_"},
    {Formula::Role::function, Face::regular,
     " log:log ln:ln exp:exp sin:sin cos:cos tan:tan tanh:tanh det:det dim:dim"
     " arg:arg Pr:Pr"},
    {Formula::Role::limit, Face::regular, " max:max min:min lim:lim sup:sup inf:inf argmax:argmax argmin:argmin"},
    {Formula::Role::large, Face::regular, " sum:∑ prod:∏"},
    {Formula::Role::binary, Face::regular,
     " plus:+ minus:− cdot:· times:× div:÷ pm:± mp:∓ ast:∗ circ:∘ odot:⊙ oplus:⊕ otimes:⊗ cup:∪ cap:∩ setminus:∖"
     " wedge:∧ vee:∨"},
    {Formula::Role::relation, Face::regular,
     " equals:= lt:< gt:> colon:: approx:≈ le:≤ leq:≤ ge:≥ geq:≥ ne:≠ neq:≠ ll:≪ gg:≫ sim:∼ simeq:≃ equiv:≡ propto:∝"
     " in:∈ notin:∉ subset:⊂ subseteq:⊆ perp:⊥ mid:∣ to:→ rightarrow:→ gets:← leftarrow:← leftrightarrow:↔ mapsto:↦"
     " Rightarrow:⇒ Leftrightarrow:⇔"},
    {Formula::Role::opening, Face::regular,
     " lparen:( lbrack:[ {:{ lbrace:{ langle:⟨ lfloor:⌊ lceil:⌈ lvert:| lVert:‖"},
    {Formula::Role::closing, Face::regular,
     " rparen:) rbrack:] }:} rbrace:} rangle:⟩ rfloor:⌋ rceil:⌉ rvert:| rVert:‖"},
    {Formula::Role::punctuation, Face::regular, " comma:, semicolon:;"},
}};

/// In ems.
constexpr std::array<std::pair<std::string_view, float>, 7> kNamedSpaces = {
    {{",", 0.17F}, {":", 0.22F}, {";", 0.28F}, {" ", 0.25F}, {"!", 0}, {"quad", 1}, {"qquad", 2}}};

/// The first symbol for which matches(name, sign) holds.
template <class Matches>
std::optional<Formula> find_symbol(const Matches& matches) {
  for (const auto& [role, face, entries] : kSymbolGroups) {
    for (std::string_view rest = entries; !rest.empty();) {
      const std::string_view entry = rest.substr(1, rest.find(' ', 1) - 1);
      rest.remove_prefix(entry.size() + 1);
      const std::size_t colon = entry.find(':');
      if (matches(entry.substr(0, colon), entry.substr(colon + 1)))
        return Formula{Formula::Kind::sign, role, std::string(entry.substr(colon + 1)), face};
    }
  }
  return std::nullopt;
}

/// Unicode had some letters of each alphabet early, and keeps those apart from the rest.
std::string early_letter(char character, std::string_view letters, std::u32string_view points) {
  std::string text;
  if (const std::size_t at = letters.find(character); at != std::string_view::npos) utf8::append(text, points[at]);
  return text;
}

}  // namespace

std::optional<Formula> symbol_named(std::string_view name) {
  for (const auto& [space, ems] : kNamedSpaces) {
    if (space == name) return Formula{.kind = Formula::Kind::space, .ems = ems};
  }
  return find_symbol([&](std::string_view own, std::string_view) { return own == name; });
}

Formula symbol_typed(std::string_view character) {
  if (character == "-") character = "−";
  if (character == "*") character = "∗";
  if (character == "'") character = "′";
  return find_symbol([&](std::string_view, std::string_view sign) { return sign == character; })
      .value_or(Formula{.kind = Formula::Kind::sign, .text = std::string(character)});
}

std::string double_struck(char character) {
  std::string text = early_letter(character, "CHNPQRZ", U"ℂℍℕℙℚℝℤ");
  if (!text.empty()) return text;
  if (character >= 'A' && character <= 'Z') utf8::append(text, U'𝔸' + (character - 'A'));
  if (character >= '0' && character <= '9') utf8::append(text, U'𝟘' + (character - '0'));
  return text;
}

std::string calligraphic(char character) { return early_letter(character, "BEFHILMR", U"ℬℰℱℋℐℒℳℛ"); }

}  // namespace llmx
