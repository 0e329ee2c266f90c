#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {
namespace {

constexpr float kDraftHeight = 40;

Action ask_to_delete(std::span<const ListedDraft> drafts) {
  DeleteDrafts effect;
  for (const ListedDraft& draft : drafts) effect.paths.push_back(draft.request.path);
  const bool is_one = drafts.size() == 1;
  const auto confirmation = std::make_shared<const Confirmation>(
      Confirmation{is_one ? "Delete this draft?" : fmt::format("Delete {} drafts?", drafts.size()),
                   fmt::format("Whatever of {} is not saved elsewhere is lost for good. Undo does not bring it back.",
                               is_one ? "“" + excerpt(drafts[0].title, 80) + "”" : "them"),
                   {{"keep", is_one ? "Keep it" : "Keep them", [](AppState&) {}},
                    {"delete", "Delete for good", [effect](AppState& state) { state.effects.emplace_back(effect); }}}});
  return [confirmation](AppState& state) { state.window.files.confirmation = confirmation; };
}

void draw_draft(Canvas& canvas, const std::string& id, const ListedDraft& draft, Rect row) {
  canvas.box(id + "/rule", {row.x, row.bottom() - 1, row.w, 1}, {canvas.theme.border});
  take_button(canvas, id + "/delete", row, Align::right, {.label = "Delete…", .action = ask_to_delete({&draft, 1})});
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
  Rect area = draw_dialog(canvas, "drafts", screen, {680, 480}, "Delete drafts",
                          [](AppState& state) { state.window.files.shows_drafts = false; });
  if (files.drafts.empty()) {
    canvas.text("drafts/empty", area.centre(), "No drafts are left.", {14, canvas.theme.muted, Align::centre});
    return;
  }
  Rect bottom = area.take_bottom(32, 10);
  take_button(canvas, "drafts/all", bottom, Align::right,
              {.label = "Delete all…", .action = ask_to_delete(files.drafts), .size = 14});
  area.take_right(12);
  draw_scrolled(
      canvas, "drafts/list", area, files.drafts_scroll,
      [](AppState& state, float to) { state.window.files.drafts_scroll = to; },
      [&](Canvas& page, const Rect& room) {
        for (std::size_t at = 0; at < files.drafts.size(); ++at) {
          const Rect row{room.x, room.y + kDraftHeight * at, room.w, kDraftHeight};
          if (!row.intersect(area).empty()) draw_draft(page, fmt::format("drafts/{}", at), files.drafts[at], row);
        }
        return kDraftHeight * files.drafts.size();
      });
}

}  // namespace llmx
