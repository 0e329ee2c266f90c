#pragma once

#include "app/export/export.hpp"
#include "app/export/figure_renderer.hpp"

namespace llmx {

/// The scene's step or beat or, in a comparison, its training.
void export_film(FigureRenderer& renderer, const ExportRequest& request, const ProgressListener& on_progress);

/// The whole deck as it is presented, with time to read each screen.
PixelSize export_deck_film(Session& session, const ExportRequest& request, const std::stop_token& stop,
                           const ProgressListener& on_progress);

}  // namespace llmx
