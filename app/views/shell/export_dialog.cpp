#include <fmt/format.h>
#include "app/views/figures.hpp"
#include "app/views/lab/lab.hpp"
#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

struct ExportSubject {
  std::string id, title;
  std::vector<std::string> formats;
  bool suits_paper = false;
};

std::vector<ExportSubject> subjects(const Context& context, const std::vector<Figure>& figures) {
  const AppState& state = context.state;
  const std::vector<std::string> moving = {"png", "svg", "pdf", "mp4", "gif"};
  std::vector<ExportSubject> list = {{kStageAlone, context.say("dialogs.the_stage"), moving},
                                     {kAsPresented, context.say("dialogs.screen_presented"), moving},
                                     {kWholeScreen, context.say("dialogs.the_whole_window"), moving}};
  if (state.deck.current && !state.deck.current->slides.empty()) {
    list.push_back({kHandout, context.say("dialogs.deck_handout_notes"), {"pdf", "html"}});
    list.push_back({kStudentHandout, context.say("dialogs.deck_students_no"), {"pdf", "html"}});
    list.push_back({kSlides, context.say("dialogs.deck_slides_alone"), {"pdf"}});
    list.push_back({kDeckFilm, context.say("dialogs.whole_deck_film"), {"mp4"}});
  }
  for (const Figure& figure : figures) {
    if (contains(list, figure.id, &ExportSubject::id)) continue;
    list.push_back({figure.id,
                    figure.title,
                    {"png", "svg", "pdf"},
                    figure.matrix || (state.scene.shows_lab() && can_stand_alone(state.scene.lab.page, figure.id))});
    if (figure.matrix) list.back().formats.insert(list.back().formats.end(), {"csv", "npy"});
  }
  if (context.results.host.writes_pdf_and_films) return list;
  for (ExportSubject& subject : list)
    std::erase_if(subject.formats, [](const std::string& format) {
      return format == "pdf" || ExportChoice{.format = format}.is_film();
    });
  std::erase_if(list, [](const ExportSubject& subject) { return subject.formats.empty(); });
  return list;
}

template <class Value>
Action choose(ExportChoice choice, Value ExportChoice::* field, const Value& value) {
  choice.*field = value;
  return assign(&FileUiState::exporting, choice);
}

/// Cuts a labelled row off the top of `area`, and gives the room beside the label.
Rect take_row(const Words& say, Canvas& canvas, Rect& area, const char* label) {
  Rect row = area.take_top(30, 12);
  canvas.label(std::string("export/") + label, row.take_left(76), say("dialogs.export." + utf8::to_lower(label)),
               {kBodyText, canvas.theme.muted});
  return row;
}

/// A setting with a few usual values, and a box for any other.
struct ListedSetting {
  const char* name;
  std::string ExportChoice::* field;
  std::vector<std::pair<std::string, std::string>> values;  // each with its label
  std::string prompt;
  std::function<void(const std::string&)> check;  // throws an Error for a wrong one
};

void draw_listed(const Words& say, Canvas& canvas, Rect row, const ExportChoice& now, const ListedSetting& setting) {
  const std::string& current = now.*setting.field;
  bool is_listed = false;
  for (const auto& [value, label] : setting.values) {
    is_listed = is_listed || value == current;
    take_button(canvas, fmt::format("export/{}{}", setting.name, value), row, Align::left,
                {.label = label, .action = choose(now, setting.field, value), .look = chosen_if(value == current)});
  }
  const auto submit = showing_errors([now, setting](const std::string& typed) {
    setting.check(typed);
    return choose(now, setting.field, typed);
  });
  take_button(canvas, fmt::format("export/other-{}", setting.name), row, Align::left,
              {.label = is_listed ? say("dialogs.other") : literal(current),
               .menu = [submit, prompt = setting.prompt] { return Menu{{}, prompt, submit}; },
               .look = chosen_if(!is_listed)});
}

void draw_sizes(const Words& say, Canvas& canvas, const Rect& row, const ExportChoice& now) {
  draw_listed(
      say, canvas, row, now,
      {"size",
       &ExportChoice::size,
       {{"", say("dialogs.usual")}, {"1024x768", "1024x768"}, {"1280x720", "1280x720"}, {"3840x2160", "3840x2160"}},
       say("dialogs.such_2400x1600_then"),
       parse_size});
}

void draw_paper_rows(const Words& say, Canvas& canvas, Rect& area, const ExportChoice& now) {
  draw_listed(
      say, canvas, take_row(say, canvas, area, "Width"), now,
      {"width",
       &ExportChoice::width,
       {{"", say("dialogs.none")}, {"85mm", say("dialogs.85_mm_column")}, {"170mm", say("dialogs.170_mm_page")}},
       say("dialogs.width_hint"),
       parse_width});

  const auto title_menu = [now, &say] {
    return Menu{{{say("dialogs.the_usual_one"), "", choose(now, &ExportChoice::title, {}), now.title.empty()}},
                say("dialogs.your_own_then"),
                [now](const std::string& typed) { return choose(now, &ExportChoice::title, trimmed(typed)); }};
  };
  draw_button(canvas, "export/title", take_row(say, canvas, area, "Title"),
              dropdown(now.title.empty() ? say("dialogs.the_usual_one") : literal(now.title), title_menu));

  const auto set_range = showing_errors([now](const std::string& typed) {
    return choose(now, &ExportChoice::range, std::optional(parse_color_range(typed)));
  });
  const auto range_menu = [=, &say] {
    return Menu{{{say("dialogs.fitted_numbers"), "", choose(now, &ExportChoice::range, {}), !now.range}},
                say("dialogs.where_they_full"),
                set_range};
  };
  draw_button(canvas, "export/range", take_row(say, canvas, area, "Colours"),
              {.label = now.range ? say("dialogs.full_at", {{"range", Markup(short_number(*now.range))}})
                                  : say("dialogs.fitted_numbers"),
               .icon = Icon::down,
               .menu = range_menu});
}

std::string advice(const Words& say, const ExportChoice& choice) {
  if (choice.is_film()) return say("dialogs.films_encoded_ffmpeg");
  if (choice.format == "html") return say("dialogs.html_advice");
  if (choice.is_data()) return say("dialogs.every_number_matrix");
  return choice.format == "png" ? say("dialogs.pixels_size_you") : say("dialogs.sharp_any_size");
}

}  // namespace

void draw_export_dialog(Canvas& canvas, const Context& context, const Rect& screen) {
  const std::vector<ExportSubject> list = subjects(context, canvas.drawing.figures);
  ExportChoice now = context.state.window.files.exporting;
  const auto found = std::ranges::find(list, now.subject, &ExportSubject::id);
  const ExportSubject& subject = found == list.end() ? list.front() : *found;
  now.subject = subject.id;
  if (!contains(subject.formats, now.format)) now.format = subject.formats.front();
  const bool is_for_paper = subject.suits_paper && !now.is_data();
  if (!is_for_paper) std::tie(now.title, now.width, now.range) = std::tuple("", "", std::nullopt);

  const auto on_top = canvas.modal();
  Rect area =
      draw_dialog(canvas, "export", screen, {580, is_for_paper ? 418.0F : 292.0F}, context.say("dialogs.export_title"),
                  assign(&FileUiState::shows_export, false), context.say("labels.close"));
  const auto menu = [list, now] {
    Menu items;
    for (const ExportSubject& each : list)
      items.add({each.title, literal(each.id), choose(now, &ExportChoice::subject, each.id), each.id == now.subject});
    return items;
  };
  draw_button(canvas, "export/subject", take_row(context, canvas, area, "What"), dropdown(subject.title, menu, 14));

  Rect formats = take_row(context, canvas, area, "Format");
  for (const std::string& format : subject.formats) {
    std::string label = format;
    std::ranges::transform(label, label.begin(), [](char c) { return static_cast<char>(std::toupper(c)); });
    take_button(canvas, "export/" + format, formats, Align::left,
                {.label = label,
                 .action = choose(now, &ExportChoice::format, format),
                 .look = chosen_if(format == now.format)});
  }
  if (!context.results.host.writes_pdf_and_films)
    canvas.label("export/desktop", formats, context.say("dialogs.pdf_handouts_films"), canvas.note(Align::right));
  if (!now.is_data() && now.subject != kHandout && now.subject != kStudentHandout)
    draw_sizes(context, canvas, take_row(context, canvas, area, "Size"), now);
  if (is_for_paper) draw_paper_rows(context, canvas, area, now);
  const auto either = [&](const char* name, bool ExportChoice::* field, const std::array<std::string, 2>& labels) {
    Rect row = take_row(context, canvas, area, name);
    for (const bool value : {false, true}) {
      take_button(canvas, fmt::format("export/{}{:d}", name, value), row, Align::left,
                  {.label = labels.at(value ? 1 : 0),
                   .action = choose(now, field, value),
                   .look = chosen_if(value == now.*field)});
    }
  };
  if (now.is_film() && !is_whole_deck(now.subject) && !context.scene.shows_map() && !context.scene.stop())
    either("Length", &ExportChoice::whole_step,
           {context.say("dialogs.this_beat"), context.say("dialogs.the_whole_step")});
  if (now.format == "svg")
    either("Text", &ExportChoice::editable_text,
           {context.say("dialogs.looks_same_everywhere"), context.say("dialogs.editable_needs_roboto")});

  Rect bottom = area.take_bottom(32);
  const auto go = [now](AppState& state) {
    state.window.files.exporting = now;
    state.window.files.shows_export = false;
    request_file(state, {FileRequest::Kind::export_file});
  };
  draw_button(canvas, "export/go", bottom.take_right(100, 12),
              button_for(context, "dialogs.export_export", go).styled(Button::Look::filled, kBodyText));
  canvas.label("export/advice", bottom, advice(context, now), {kNoteText, canvas.theme.muted});
}

}  // namespace llmx
