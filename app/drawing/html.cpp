#include "app/drawing/html.hpp"

#include <fmt/ranges.h>

#include "app/drawing/formulas/formula.hpp"
#include "app/drawing/markup.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

using Terms = std::vector<std::string>;  // elements of MathML, side by side

std::string tagged(std::string_view tag, std::string_view contents) {
  return fmt::format("<{0}>{1}</{0}>", tag, contents);
}

std::string as_one(const Terms& terms) {
  return terms.size() == 1 ? terms[0] : tagged("mrow", fmt::to_string(fmt::join(terms, "")));
}

std::string with_scripts(const std::string& base, const std::string& below, const std::string& above) {
  if (below.empty() && above.empty()) return base;
  return tagged(above.empty() ? "msub" : (below.empty() ? "msup" : "msubsup"), base + below + above);
}

/// The element of MathML that holds such a character.
std::string_view tag_for(char32_t point) {
  if (point < 128)
    return std::isdigit(static_cast<int>(point)) != 0 ? "mn"
                                                      : (std::isalpha(static_cast<int>(point)) != 0 ? "mi" : "mo");
  if ((point >= 0xC0 && point < 0x2000 && point != U'×' && point != U'÷') || point >= 0x1D400) return "mi";
  return point >= 0x3400 && point < 0xA000 ? "mtext" : "mo";
}

/// In italics each letter is a variable. Otherwise letters make a name.
Terms terms_of(const Span& span) {
  Terms terms;
  for (std::string_view rest = span.text; !rest.empty();) {
    const utf8::Character first = utf8::first_character(rest);
    const std::string_view tag = tag_for(first.point);
    std::size_t length = first.bytes;
    while (tag != "mo" && (tag != "mi" || !span.italic) && length < rest.size()) {
      const utf8::Character next = utf8::first_character(rest.substr(length));
      if (tag_for(next.point) != tag && (tag != "mn" || next.point != '.')) break;
      length += next.bytes;
    }
    if (first.point != ' ' && first.point != 0xA0) terms.push_back(tagged(tag, xml_text(rest.substr(0, length))));
    rest.remove_prefix(length);
  }
  return terms;
}

std::string mathml_of(const Formula& formula) {
  Terms parts;
  for (const Formula& part : formula.parts) parts.push_back(mathml_of(part));
  const auto given = [&](std::size_t at) { return formula.parts[at].empty() ? "" : parts[at]; };
  switch (formula.kind) {
    case Formula::Kind::row:
    case Formula::Kind::fence: return as_one(parts);
    case Formula::Kind::sign: return as_one(terms_of({.text = formula.text}));
    case Formula::Kind::space: return "<mspace></mspace>";
    case Formula::Kind::fraction: return tagged("mfrac", parts[0] + parts[1]);
    case Formula::Kind::root: return tagged(given(1).empty() ? "msqrt" : "mroot", parts[0] + given(1));
    case Formula::Kind::scripts: return with_scripts(parts[0], given(1), given(2));
    case Formula::Kind::accent: return tagged("mover", parts[0] + tagged("mtext", xml_text(formula.text)));
  }
  return "";
}

/// A subscript or superscript goes on the term before it, and a root's sign takes the term after it.
std::string math_of(std::span<const Span> spans) {
  Terms terms;
  for (std::size_t at = 0; at < spans.size();) {
    if (spans[at].script == Script::normal) {
      const Span& span = spans[at++];
      const Terms own =
          span.formula == Span::Formula::none ? terms_of(span) : Terms{mathml_of(parse_formula(span.text))};
      terms.insert(terms.end(), own.begin(), own.end());
      continue;
    }
    Terms below, above;
    for (; at < spans.size() && spans[at].script != Script::normal; ++at)
      std::ranges::move(terms_of(spans[at]), std::back_inserter(spans[at].script == Script::sub ? below : above));
    if (terms.empty()) terms.push_back(as_one({}));
    terms.back() = with_scripts(terms.back(), below.empty() ? "" : as_one(below), above.empty() ? "" : as_one(above));
  }
  for (std::size_t at = 0; at + 1 < terms.size(); ++at) {
    if (terms[at] == "<mo>√</mo>" && !terms[at + 1].starts_with("<mo>"))
      terms[at] = tagged("msqrt", std::exchange(terms[at + 1], ""));
  }
  return fmt::format("<math>{}</math>", fmt::join(terms, ""));
}

/// Where the name, number or sign that ends a text starts.
std::size_t start_of_base(const std::string& text) {
  const std::vector<std::size_t> starts = utf8::boundaries(text);
  const auto tag_at = [&](std::size_t at) { return tag_for(utf8::first_character(&text[starts[at]]).point); };
  std::size_t first = starts.size() - 2;
  while (first > 0 && tag_at(first) != "mo" && tag_at(first - 1) == tag_at(first)) --first;
  return starts[first];
}

std::string styled_text(const Span& span, std::string_view text) {
  std::string html = xml_text(text);
  for (const auto& [tag, holds] : {std::pair{"code", span.code}, {"i", span.italic}, {"b", span.bold}}) {
    if (holds && !html.empty()) html = tagged(tag, html);
  }
  return html;
}

}  // namespace

std::string inline_html(std::string_view markup) {
  std::vector<Span> spans = parse_markup(markup).spans;
  std::string html;
  for (std::size_t at = 0, end = 0; at < spans.size(); at = end) {
    for (end = at + 1; end < spans.size() && spans[end].script != Script::normal;) ++end;
    Span& span = spans[at];
    if (span.script == Script::normal && span.formula == Span::Formula::none) {
      const std::size_t base = end > at + 1 ? start_of_base(span.text) : span.text.size();
      html += styled_text(span, span.text.substr(0, base));
      span.text.erase(0, base);
    }
    if (!span.text.empty()) html += math_of(std::span(spans).subspan(at, end - at));
  }
  return html;
}

std::string paragraphs_html(std::string_view markup) {
  std::string html;
  for (std::size_t start = 0, end = 0; start < markup.size(); start = end + 1) {
    end = std::min(markup.size(), markup.find('\n', start));
    const std::string_view line = markup.substr(start, end - start);
    if (!line.starts_with("- ")) {
      html += tagged("p", inline_html(line));
      continue;
    }
    const bool goes_on = html.ends_with("</ul>");
    if (goes_on) html.resize(html.rfind('<'));
    html += fmt::format("{}<li>{}</li></ul>", goes_on ? "" : "<ul>", inline_html(line.substr(2)));
  }
  return html;
}

std::string formula_html(std::string_view markup) { return math_of(parse_markup(markup).spans); }

std::string html_attribute(std::string_view name, std::string_view text) {
  std::string html = fmt::format(" {}=\"", name);
  for (const char c : xml_text(text)) html += c == '"' ? "&quot;" : std::string(1, c);
  return html + '"';
}

}  // namespace llmx
