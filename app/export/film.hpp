#pragma once

#include "app/export/export.hpp"
#include "app/export/studio.hpp"

namespace llmx {

/// Throws an Error that says how to get it.
fs::path find_ffmpeg();

/// The scene's step or beat or, in a comparison, its training.
void export_film(Studio& studio, const ExportRequest& request, const ProgressListener& on_progress);

}  // namespace llmx
