#pragma once

#include "app/jobs/session.hpp"
#include "app/views/figures.hpp"

namespace llmx {

/// The scene's deck on A4 pages: for each of its scenes the notes, and a picture of what each click shows. Gives the
/// page's size in points.
PixelSize export_handout(Session& session, const LessonText& lesson_text, const fs::path& path,
                         const std::stop_token& stop, const ProgressListener& on_progress);

}  // namespace llmx
