#pragma once

#include "app/export/export.hpp"

namespace llmx {

// A deck as a PDF. Both give the page's size in points.

/// On A4 pages, with a picture of what each click shows. The lecturer's has the notes; the students' has neither those
/// nor the answers.
PixelSize export_handout(Session& session, const ExportRequest& request, const std::stop_token& stop,
                         const ProgressListener& on_progress);
/// A page for each screen that the room sees.
PixelSize export_slides(Session& session, const ExportRequest& request, const std::stop_token& stop,
                        const ProgressListener& on_progress);

}  // namespace llmx
