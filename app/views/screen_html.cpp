#include "app/views/screen_html.hpp"

#include <unordered_set>

#include "app/drawing/controls.hpp"
#include "app/drawing/html.hpp"
#include "app/views/parts/tensors.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

/// A piece of text on screen, whole again if its faces had split it.
struct ShownLabel {
  std::string_view id;
  Rect rect;
  std::string text;  // markup
  bool is_read;
};

std::vector<ShownLabel> shown_labels(const Drawing& drawing) {
  std::vector<ShownLabel> labels;
  for (const Element& element : drawing.elements) {
    const Text* text = std::get_if<Text>(&element.shape);
    if (text == nullptr || element.opacity <= 0.5F || (drawing.is_dialog && element.layer == 0)) continue;
    const std::string_view id = std::string_view(element.id).substr(0, element.id.find('#'));
    if (labels.empty() || labels.back().id != id) labels.push_back({id, element.rect, "", text->is_read});
    labels.back().text += literal(text->readable());
  }
  return labels;
}

class HtmlWriter {
 public:
  HtmlWriter(const Context& context, const Drawing& drawing, bool is_live)
      : context_(context), drawing_(drawing), is_live_(is_live), labels_(shown_labels(drawing)) {
    if (!is_live) return;
    const std::vector<const Control*> stops = focus_order(drawing);
    const std::unordered_set<const Control*> usable(stops.begin(), stops.end());
    for (const Control& control : drawing.controls) {
      if (usable.contains(&control) || (control.is_disabled && !control.whole.empty())) controls_.push_back(&control);
    }
  }

  std::string write() {
    // Tables go first, since they take their cells' controls.
    const std::vector<std::string> passages =
        mapped(drawing_.passages, [this](const Passage& passage) { return passage_html(passage); });
    std::string html;
    auto control = controls_.begin();
    for (std::size_t at = 0; at <= passages.size(); ++at) {
      for (; control != controls_.end() && ((*control)->passages_before <= at || at == passages.size()); ++control)
        html += control_html(**control, name_of_control(**control));
      if (at < passages.size()) html += passages[at];
    }
    html += patterns_html();
    return html + other_labels_html();
  }

 private:
  /// The text that stands on it, which is then not read again.
  std::string name_of_control(const Control& control) {
    if (control.id.ends_with("/scrollbar"))
      return context_.say(control.whole.w > control.whole.h ? "window.scroll_sideways" : "window.scroll");
    if (control.cells.x > 0) {
      const auto figure = std::ranges::find(drawing_.figures, control.id, &Figure::id);
      return context_.say("window.matrix", {{"title", Markup(figure != drawing_.figures.end() ? figure->title : "")},
                                            {"rows", control.cells.y},
                                            {"columns", control.cells.x}});
    }
    std::vector<std::string> words;
    for (ShownLabel& label : control.name.empty() ? std::span(labels_) : std::span<ShownLabel>()) {
      if (!control.whole.contains(label.rect.centre())) continue;
      words.push_back(label.text);
      label.is_read = true;
    }
    if (!words.empty()) return joined(words, " ");
    return control.name.empty() && control.tooltip ? control.tooltip(control.whole.centre()) : control.name;
  }

  std::string control_html(const Control& control, const std::string& name) const {
    const Rect& rect = control.whole;
    std::string common = html_attribute("data-id", control.id) +
                         fmt::format(R"( data-rect="{:.0f} {:.0f} {:.0f} {:.0f}")", rect.x, rect.y, rect.w, rect.h);
    if (control.is_disabled) common += R"( aria-disabled="true" tabindex="-1")";
    const std::string label = html_attribute("aria-label", plain_text(name));
    if (control.cells.x > 0) return fmt::format(R"(<div role="application" tabindex="0"{}{}></div>)", common, label);
    if (const std::string about = control.tooltip ? control.tooltip(rect.centre()) : "";
        !about.empty() && about != name)
      common += html_attribute("title", plain_text(about));
    if (!control.value.empty() || control.position) {
      return fmt::format(R"(<input type="range" value="{:.0f}"{}{}{}>)", 100 * control.position.value_or(0.5F), common,
                         label, html_attribute("aria-valuetext", plain_text(control.value)));
    }
    if (!control.term.empty() && !is_button(control)) {
      const auto word = std::ranges::find(drawing_.elements, control.id, &Element::id);
      const Text* text = word != drawing_.elements.end() ? std::get_if<Text>(&word->shape) : nullptr;
      return fmt::format(R"(<span role="term" tabindex="0"{}>{}</span>)", common,
                         text != nullptr ? xml_text(text->readable()) : inline_html(name));
    }
    return fmt::format("<button{}{}{}>{}</button>", common, control.menu ? R"( aria-haspopup="dialog")" : "",
                       control.is_chosen ? R"( aria-pressed="true")" : "", inline_html(name));
  }

  /// With the button of a cell that has one.
  std::string cell_html(const Passage& table, std::size_t row, std::size_t column) {
    const std::string& text = table.rows[row][column];
    if (row == 0 && column == 0 && text.empty()) return "<td></td>";
    if (row == 0 || column == 0) {
      return fmt::format(R"(<th scope="{}">{}</th>)", row == 0 ? "col" : "row",
                         text.empty() ? std::to_string(row + column - 1) : inline_html(text));
    }
    const auto control =
        std::ranges::find(controls_, fmt::format("{}/cell{}.{}", table.id, row - 1, column - 1), &Control::id);
    if (control == controls_.end()) return "<td>" + inline_html(text) + "</td>";
    const std::string html = control_html(**control, text);
    controls_.erase(control);
    return "<td>" + html + "</td>";
  }

  std::string table_html(const Passage& table) {
    std::string html = fmt::format("<table{}><caption>{}</caption>", id_of(table), inline_html(table.text));
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      html += "<tr>";
      for (std::size_t column = 0; column < table.rows[row].size(); ++column) html += cell_html(table, row, column);
      html += "</tr>";
    }
    for (ShownLabel& label : labels_) label.is_read = label.is_read || label.id.starts_with(table.id + "/");
    return html + "</table>";
  }

  std::string id_of(const Passage& passage) const {
    const bool is_news = passage.role == Role::heading || passage.role == Role::news;
    return is_live_ ? html_attribute("data-id", passage.id) + (is_news ? " data-news" : "") : "";
  }

  std::string passage_html(const Passage& passage) {
    if (passage.role == Role::table) return table_html(passage);
    if (passage.role == Role::heading)
      return is_live_ ? fmt::format(R"(<h2 tabindex="-1"{}>{}</h2>)", id_of(passage), inline_html(passage.text)) : "";
    return fmt::format("<div{}>{}</div>", id_of(passage),
                       passage.role == Role::formula ? formula_html(passage.text) : paragraphs_html(passage.text));
  }

  std::string patterns_html() {
    constexpr int kMostPatterns = 16;
    std::string html;
    int count = 0;
    for (const Figure& figure : drawing_.is_dialog ? std::span<const Figure>() : drawing_.figures) {
      const TensorView* view = figure.matrix.get();
      if (view == nullptr || !view->ref || view->ref->tensor != Tensor::pattern || ++count > kMostPatterns) continue;
      const auto words = [&](const Axis& axis, Index size) {
        return mapped(numbers_from<Index>(0, size), [&](Index at) {
          if (axis.is_tokens && at < context_.run().length()) return context_.token_text(at);
          return at < std::ssize(axis.labels) ? literal(axis.labels[at]) : std::to_string(at);
        });
      };
      html += table_html(where_tokens_look(context_, figure.id, figure.title, view->grid,
                                           words(view->rows, view->grid.rows()), words(view->cols, view->grid.cols())));
    }
    return html;
  }

  std::string other_labels_html() const {
    constexpr std::size_t kMostLabels = 300;
    std::vector<std::string> others;
    for (const ShownLabel& label : labels_) {
      // An arrow or a sign says nothing without its place.
      const bool is_sign = !label.text.empty() && utf8::first_grapheme(label.text) == label.text.size() &&
                           std::isalnum(static_cast<unsigned char>(label.text[0])) == 0 &&
                           utf8::first_character(label.text).point < 0x3400;
      if (!label.is_read && !label.text.empty() && !is_sign && others.size() < kMostLabels)
        others.push_back(label.text);
    }
    if (others.empty()) return "";
    return fmt::format(R"(<p data-id="labels">{}</p>)",
                       inline_html(context_.say("window.other_labels", {{"labels", Markup(joined(others, "; "))}})));
  }

  const Context& context_;
  const Drawing& drawing_;
  bool is_live_;
  std::vector<ShownLabel> labels_;
  std::vector<const Control*> controls_;
};

/// Only where the screen shows it too.
std::string prediction_news(const Context& context, const Drawing& drawing) {
  if (!context.results.run || context.run().prediction.top.empty() ||
      !contains(drawing.passages, "prediction", &Passage::id) ||
      (context.state.presentation.is_on && context.state.presentation.hides_results()))
    return "";
  const Candidate& top = context.run().prediction.top.front();
  return fmt::format("{}: {}, {}", context.say("common.prediction"), in_quotes(context.word(top.id)),
                     percent(top.probability));
}

}  // namespace

std::string screen_html(const Context& context, const Drawing& drawing, const std::string& tooltip) {
  std::string html = HtmlWriter(context, drawing, /*is_live=*/true).write();
  for (const auto& [id, text] : {std::pair{"likeliest", prediction_news(context, drawing)}, {"tooltip", tooltip}}) {
    if (!text.empty()) html += fmt::format(R"(<p data-id="{}" data-news hidden>{}</p>)", id, inline_html(text));
  }
  return utf8::escape_stray_bytes(
      drawing.is_dialog
          ? fmt::format(
                R"(<div data-id="dialog" role="dialog"{}>{}</div>)",
                html_attribute("aria-label", drawing.passages.empty() ? "" : plain_text(drawing.passages.front().text)),
                html)
          : html);
}

std::string picture_html(const Context& context, const Drawing& drawing) {
  return utf8::escape_stray_bytes(HtmlWriter(context, drawing, /*is_live=*/false).write());
}

Passage where_tokens_look(const Words& say, const std::string& id, const std::string& title, const Grid& pattern,
                          const std::vector<std::string>& queries, const std::vector<std::string>& keys) {
  constexpr Index kMostRows = 32;  // the last ones
  Passage table{Role::table,
                id + "/looks",
                say("window.looks.title", {{"title", Markup(title)}}),
                {{say("window.looks.token"), say("window.looks.most"), say("window.looks.share")}}};
  for (Index row = std::max<Index>(0, pattern.rows() - kMostRows); row < pattern.rows(); ++row) {
    Index key = 0;
    const float share = pattern.part({row, 0, 1, pattern.cols()}).read().row(0).maxCoeff(&key);
    table.rows.push_back({queries[row], keys[key], percent(share)});
  }
  return table;
}

}  // namespace llmx
