#pragma once

#include "app/export/export.hpp"
#include "app/export/figure_renderer.hpp"

namespace llmx {

/// The scene's step or beat or, in a comparison, its training.
void export_film(FigureRenderer& renderer, const ExportRequest& request, const ProgressListener& on_progress);

}  // namespace llmx
