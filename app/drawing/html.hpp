#pragma once

#include <string>
#include <string_view>

/// Markup as HTML, with its mathematics as MathML. Its text stays text.
namespace llmx {

/// For one line, such as a heading or a cell.
std::string inline_html(std::string_view markup);
/// As paragraphs and lists.
std::string paragraphs_html(std::string_view markup);
/// For markup that is all one formula.
std::string formula_html(std::string_view markup);
/// ` name="text"`, for plain text.
std::string html_attribute(std::string_view name, std::string_view text);

}  // namespace llmx
