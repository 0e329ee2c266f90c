#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {
namespace {

constexpr float kDraftHeight = 40;

Action ask_to_delete(const Words& say, std::span<const ListedDraft> drafts) {
  DeleteDrafts effect;
  for (const ListedDraft& draft : drafts) effect.paths.push_back(draft.request.path);
  const bool is_one = drafts.size() == 1;
  const auto confirmation = std::make_shared<const Confirmation>(Confirmation{
      is_one ? say.plain("dialogs.delete_this_draft") : say.plain("dialogs.delete_drafts", {{"count", drafts.size()}}),
      say.plain("dialogs.whatever_not_saved",
                {{"which", is_one ? "“" + excerpt(drafts[0].title, 80) + "”" : say.plain("dialogs.them")}}),
      {{"keep", is_one ? say.plain("dialogs.keep_it") : say.plain("dialogs.keep_them"), [](AppState&) {}},
       {"delete", say.plain("dialogs.delete_for_good"),
        [effect](AppState& state) { state.effects.emplace_back(effect); }}}});
  return [confirmation](AppState& state) { state.window.files.confirmation = confirmation; };
}

void draw_draft(const Words& say, Canvas& canvas, const std::string& id, const ListedDraft& draft, Rect row) {
  canvas.box(id + "/rule", {row.x, row.bottom() - 1, row.w, 1}, {canvas.theme.border});
  take_button(canvas, id + "/delete", row, Align::right,
              button_for(say, "dialogs.delete", ask_to_delete(say, {&draft, 1})));
  const MenuItem item = draft_item(draft);
  row.take_right(8);
  row.take_right(
      canvas.text(id + "/detail", row.right_middle(), item.detail, {kSmallText, canvas.theme.muted, Align::right}).w,
      16);
  canvas.text(id + "/text", row.left_middle(), item.label, shortenable({14, {}, Align::left, false, row.w}));
}

}  // namespace

MenuItem draft_item(const ListedDraft& draft) {
  return {literal(excerpt(draft.title, 60)), literal(draft.detail),
          [request = draft.request](AppState& state) { request_file(state, request); }};
}

void draw_drafts_dialog(Canvas& canvas, const Context& context, const Rect& screen) {
  const auto on_top = canvas.modal();
  const FileUiState& files = context.state.window.files;
  Rect area = draw_dialog(
      canvas, "drafts", screen, {680, 480}, context.say("dialogs.drafts_title"),
      [](AppState& state) { state.window.files.shows_drafts = false; }, context.say("labels.close"));
  if (files.drafts.empty()) {
    canvas.text("drafts/empty", area.centre(), context.say("dialogs.no_drafts_left"),
                {14, canvas.theme.muted, Align::centre});
    return;
  }
  Rect bottom = area.take_bottom(32, 10);
  take_button(canvas, "drafts/all", bottom, Align::right,
              button_for(context, "dialogs.delete_all", ask_to_delete(context, files.drafts))
                  .styled(Button::Look::outlined, 14));
  area.take_right(12);
  draw_scrolled(
      canvas, "drafts/list", area, files.drafts_scroll,
      [](AppState& state, float to) { state.window.files.drafts_scroll = to; },
      [&](Canvas& page, const Rect& room) {
        for (std::size_t at = 0; at < files.drafts.size(); ++at) {
          const Rect row{room.x, room.y + kDraftHeight * at, room.w, kDraftHeight};
          if (!row.intersect(area).empty())
            draw_draft(context, page, fmt::format("drafts/{}", at), files.drafts[at], row);
        }
        return kDraftHeight * files.drafts.size();
      });
}

}  // namespace llmx
