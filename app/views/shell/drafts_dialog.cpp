#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {
namespace {

constexpr float kDraftHeight = 40;

Action ask_to_delete(const Words& say, std::span<const ListedDraft> drafts) {
  DeleteDrafts effect;
  for (const ListedDraft& draft : drafts) effect.paths.push_back(draft.request.path);
  const bool is_one = drafts.size() == 1;
  const auto confirmation = share(Confirmation{
      is_one ? say.plain("dialogs.delete_this_draft") : say.plain("dialogs.delete_drafts", {{"count", drafts.size()}}),
      say.plain("dialogs.whatever_not_saved",
                {{"which", is_one ? "“" + excerpt(drafts[0].title, 80) + "”" : say.plain("dialogs.them")}}),
      {{"keep", say.plain(is_one ? "dialogs.keep_it" : "dialogs.keep_them"), [](AppState&) {}},
       {"delete", say.plain("dialogs.delete_for_good"),
        [effect](AppState& state) { state.effects.emplace_back(effect); }}}});
  return assign(&FileUiState::confirmation, confirmation);
}

void draw_draft(const Words& say, Canvas& canvas, const std::string& id, const ListedDraft& draft, Rect row) {
  canvas.box(id + "/rule", {row.x, row.bottom() - 1, row.w, 1}, {canvas.theme.border});
  take_button(canvas, id + "/delete", row, Align::right,
              button_for(say, "dialogs.delete", ask_to_delete(say, {&draft, 1})));
  const MenuItem item = draft_item(draft);
  row.take_right(8);
  canvas.take_label(id + "/detail", row, 16, item.detail, canvas.note(Align::right));
  canvas.label(id + "/text", row, item.label, within(row.w, {kBodyText}));
}

}  // namespace

MenuItem draft_item(const ListedDraft& draft) {
  return {literal(excerpt(draft.title, 60)), literal(draft.detail), Action(request_file, draft.request)};
}

void draw_drafts_dialog(Canvas& canvas, const Context& context, const Rect& screen) {
  const auto on_top = canvas.modal();
  const FileUiState& files = context.state.window.files;
  Rect area = draw_dialog(canvas, "drafts", screen, {680, 480}, context.say("dialogs.drafts_title"),
                          assign(&FileUiState::shows_drafts, false), context.say("labels.close"));
  if (files.drafts.empty()) {
    canvas.label("drafts/empty", area, context.say("dialogs.no_drafts_left"),
                 {kBodyText, canvas.theme.muted, Align::centre});
    return;
  }
  Rect bottom = area.take_bottom(32, 10);
  take_button(canvas, "drafts/all", bottom, Align::right,
              button_for(context, "dialogs.delete_all", ask_to_delete(context, files.drafts))
                  .styled(Button::Look::outlined, kBodyText));
  area.take_right(12);
  draw_rows(canvas, "drafts/list", area, scroll_of(files, &FileUiState::drafts_scroll), files.drafts.size(),
            kDraftHeight, [&](Canvas& page, std::size_t at, const Rect& row) {
              draw_draft(context, page, fmt::format("drafts/{}", at), files.drafts[at], row);
            });
}

}  // namespace llmx
