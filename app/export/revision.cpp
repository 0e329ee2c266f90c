#include "app/views/courses/revision.hpp"
#include "app/export/export.hpp"
#include "app/export/pages.hpp"
#include "app/state/guide.hpp"

namespace llmx {

PixelSize export_revision(Session& session, const ExportRequest& request, const std::stop_token& stop) {
  settle_on(session, Action(guide::open, "revise"), stop);
  const Context context{session.state(), session.results()};
  const Theme theme = Pages::theme_for(context.state.settings.palette);
  Offscreen screen(64, 64, Pages::kFineness);
  Pages pages(screen.fonts(), theme, plain_text(context.say("revise.revise.title")));
  pages.write(context.say("revise.revise.title"), bold(20), 8);
  for (const RevisionSection& section : revision_sections(context)) {
    pages.need(110);
    pages.write(section.title, bold(14, theme.accent), 4);
    for (const RevisionNote& note : section.notes) {
      pages.need(62 + pages.height_of(note.text, {10}));
      pages.write(note.name, bold(11), 0);
      if (!note.formula.empty()) pages.write(note.formula, {11, {}, Align::centre}, 1);
      pages.write(note.text, {10}, 0);
      pages.write(note.place, {8, theme.muted}, 7);
    }
  }
  write_atomically(request.path, pages.finish());
  return Pages::kPage;
}

}  // namespace llmx
