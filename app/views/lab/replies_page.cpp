// What the model writes after each prompt, as trained and with the changes.
#include "app/state/chat.hpp"
#include "app/views/lab/form.hpp"

namespace llmx {
namespace {

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : text) line += c == '\n' ? " ↵ " : std::string(1, c);
  return line;
}

/// In bold from the word in which it differs from the other.
std::string with_parting(const std::string& own, const std::string& other) {
  const std::size_t same = std::ranges::mismatch(own, other).in1 - own.begin();
  if (same == own.size()) return literal(on_one_line(own));
  const std::size_t word = own.find_last_of(" \n", same), cut = word == std::string::npos ? 0 : word + 1;
  return literal(on_one_line(own.substr(0, cut))) +
         (cut < own.size() ? "*" + literal(on_one_line(own.substr(cut))) + "*" : "");
}

}  // namespace

void draw_replies(Stage& stage) {
  const Async<lab::ReplySet> set = stage.results[kReplySet];
  if (!set.error.empty() || !set)
    return draw_advice(stage, set.error.empty() ? stage.say("common.measuring") : literal(excerpt(set.error, 400)));
  const lab::PromptSet& prompts = *set->setup.prompts;
  const bool is_changed = set->setup.interventions != Interventions();
  Rect area = stage.area;
  Rect heading = area.take_top(28, 6);
  if (!stage.is_lean()) {
    const Action save =
        lab_actions::save_text("replies", "csv", [all = set.value](const Compute&) { return all->csv(); });
    take_button(stage.canvas, "lab/export", heading, Align::right,
                button_for(stage, "experiments.save_as_csv", set->finished() ? save : Action()));
  }
  stage.canvas.label("lab/run-title", heading, prompts_title(stage, prompts), within(heading.w, bold(kBodyText)));
  area.take_right(12);
  const auto columns_of = [&](Rect row) {
    const Rect prompt = row.take_left(0.24F * row.w, 14);
    return std::array{prompt, is_changed ? row.column(0, 2, 14) : row, row.column(1, 2, 14)};
  };
  const std::array names = {
      stage.say("lab.replies.prompt"), stage.say("window.reply.plain"),
      stage.say("window.reply.with", {{"changes", Markup(changes_title(stage, set->setup.interventions))}})};
  const std::array places = columns_of(area.take_top(22));
  const std::size_t count = is_changed ? 3 : 2;
  for (std::size_t at = 0; at < count; ++at)
    stage.canvas.label(fmt::format("replies/name{}", at), places.at(at), names.at(at),
                       within(places.at(at).w, bold(kNoteText)));

  const auto texts_of = [&](std::size_t at) {
    const lab::ReplySet::Row& replies = set->rows[at];
    return std::array{literal(on_one_line(excerpt(prompts.text_of(at), 300))), with_parting(replies.plain, replies.now),
                      with_parting(replies.now, replies.plain)};
  };
  // All rows are as high as the highest of the first few, so that a set of any size scrolls.
  constexpr std::size_t kRowsMeasured = 48;
  float height = 0;
  for (std::size_t at = 0; at < std::min(kRowsMeasured, set->rows.size()); ++at) {
    const std::array texts = texts_of(at);
    for (std::size_t column = 0; column < count; ++column)
      height = std::max(height, stage.canvas.paragraph_height(places.at(column).w, texts.at(column), {kNoteText}));
  }
  const auto draw_reply_row = [&](Canvas& page, std::size_t at, Rect row) {
    const std::string id = fmt::format("replies/{}", at);
    page.box(id + "/rule", row.take_top(1, 4), {page.theme.border});
    add_click(page, id, row, Action(chat::read_prompt, prompts.text_of(at)), stage.say("experiments.read_this_prompt"));
    const auto inside = page.clipped(at < kRowsMeasured ? kEverywhere : row);
    const std::array texts = texts_of(at);
    for (std::size_t column = 0; column < count; ++column)
      page.paragraph(fmt::format("{}/text{}", id, column), columns_of(row).at(column), texts.at(column),
                     as(Role::paragraph, {kNoteText, column == 0 ? page.theme.muted : Color()}));
  };
  draw_rows(stage.canvas, "replies", area, scroll_of(stage.scene.lab, &LabView::scroll), set->rows.size(),
            12 + height + (set->rows.size() > kRowsMeasured ? 2 * kNoteText * kLineHeight : 0), draw_reply_row);
  stage.caption = is_changed ? stage.say("lab.replies.changed", {{"changed", grouped(set->changed())},
                                                                 {"all", grouped(std::ssize(set->rows))}})
                             : stage.say("lab.replies.plain");
  if (!set->finished())
    stage.caption += " " + stage.say("lab.replies.writing", {{"all", grouped(std::ssize(prompts.table.rows))}});
}

void fill_for_replies(Form& form) {
  add_prompt_menu(form);
  form.amount("Length", form.context.count(form.context.scene.view.reply_length, "token"),
              {5, 12, 40, 100, kLongestReply}, kLongestReply,
              [](AppState& state, float to) { state.scene.view.reply_length = std::max(1, static_cast<int>(to)); });
  add_head_menus(form);
}

}  // namespace llmx
