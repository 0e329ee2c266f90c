#pragma once

#include "app/export/figure_renderer.hpp"

namespace llmx {

struct ExportRequest {
  fs::path path;  // its extension picks the format
  /// One of the subjects of file_ui.hpp, or a figure's id.
  std::string subject = kWholeScreen;
  std::optional<PixelSize> size = {};
  bool one_beat = false;  // a film's length, in place of the step
  std::optional<int> frames_per_second = {};
  fs::path report = {};        // if not empty, gets the screen's description
  bool editable_text = false;  // in an SVG
  PaperOptions paper = {};
  /// Hears of what was left out or changed.
  std::function<void(const std::string&)> on_note = [](const std::string&) {};
};

/// Throws an Error if it can be seen already that the request cannot be met.
void check_export(const ExportRequest& request, const Host& host);

/// Writes the file whole or not at all, and gives its size: in pixels, or a matrix's columns and rows. It moves the
/// session's scene as it needs to.
PixelSize export_file(Session& session, const ExportRequest& request, const std::stop_token& stop = {},
                      const ProgressListener& on_progress = {});

/// The scene's step or beat or, in a comparison, its training.
void export_film(FigureRenderer& renderer, const ExportRequest& request, const ProgressListener& on_progress);

/// The whole deck as it is presented, with time to read each screen.
PixelSize export_deck_film(Session& session, const ExportRequest& request, const std::stop_token& stop,
                           const ProgressListener& on_progress);

/// The page to revise from, as a PDF.
PixelSize export_revision(Session& session, const ExportRequest& request, const std::stop_token& stop);

// A deck as a PDF. Both give the page's size in points.

/// On A4 pages, with a picture of what each click shows. The lecturer's has the notes; the students' has neither those
/// nor the answers.
PixelSize export_handout(Session& session, const ExportRequest& request, const std::stop_token& stop,
                         const ProgressListener& on_progress);
/// The same as one HTML file, in which each picture is followed by its text, its tables and its formulas.
PixelSize export_html_handout(Session& session, const ExportRequest& request, const std::stop_token& stop,
                              const ProgressListener& on_progress);
constexpr const char* kHandoutMark = "LLM Explorer's handout";  // near that file's start
/// A page for each screen that the room sees.
PixelSize export_slides(Session& session, const ExportRequest& request, const std::stop_token& stop,
                        const ProgressListener& on_progress);

}  // namespace llmx
