#include "app/export/export.hpp"

#include <fmt/ranges.h>
#include "app/render/vector_page.hpp"
#include "app/views/report.hpp"
#include "core/math/matrix_file.hpp"

namespace llmx {
namespace {

constexpr std::array<std::string_view, 8> kFormats = {"png", "svg", "pdf", "mp4", "gif", "csv", "npy", "html"};

PixelSize export_numbers(const FigureRenderer& renderer, const fs::path& path) {
  const TensorView* view = renderer.matrix();
  if (view == nullptr)
    throw Error("Only a matrix can be written as {}. Name one with --figure, such as w_o or pattern0.",
                path.filename().string());
  const Run& run = renderer.context().run();
  const Matrix values = matrix_values(run, *view);
  if (extension_of(path) == "npy") {
    write_npy(path, values);
  } else {
    write_matrix_csv(path, values, axis_labels(run, view->rows, values.rows()),
                     axis_labels(run, view->cols, values.cols()));
  }
  return {static_cast<int>(values.cols()), static_cast<int>(values.rows())};
}

void export_picture(FigureRenderer& renderer, const ExportRequest& request) {
  const Drawing drawing = renderer.draw();
  const std::string format = extension_of(request.path);
  const Color& paper = renderer.theme().panel;
  std::optional<float> points_per_pixel = request.paper.width;
  if (points_per_pixel) *points_per_pixel /= static_cast<float>(renderer.size().width);
  if (format == "png")
    write_atomically(request.path, encode_png(renderer.screen().render(drawing, paper), points_per_pixel));
  if (format == "svg")
    write_atomically(request.path, to_svg(drawing, renderer.screen().fonts(), renderer.size().as_vector(), paper,
                                          request.editable_text, points_per_pixel));
  if (format == "pdf") {
    PdfDocument document(renderer.screen().fonts(),
                         points_per_pixel.value_or(0.5F));  // so that 1920 × 1080 is the usual slide
    document.add_page(drawing, renderer.size().as_vector(), paper);
    write_atomically(request.path, document.finish());
  }
  if (!request.report.empty())
    write_atomically(request.report, describe_screen(drawing, renderer.screen().fonts().scale(),
                                                     renderer.context().state, renderer.context().results, false));
}

}  // namespace

void check_export(const ExportRequest& request, const Host& host) {
  const ExportChoice choice{request.subject, extension_of(request.path)};
  if (!contains(kFormats, choice.format))
    throw Error("The name {} does not say which format to write. End it in .{}.", request.path.string(),
                fmt::join(kFormats, ", ."));
  if (choice.format == "html" && request.subject != kHandout && request.subject != kStudentHandout)
    throw Error("Only a deck's {} or {} is written as HTML. For a picture, end the name in .svg or .png.",
                kStudentHandout, kHandout);
  if (is_whole_deck(request.subject) || request.subject == kRevision) {
    const char* format = request.subject == kDeckFilm ? "mp4" : "pdf";
    if (choice.format != format && choice.format != "html")
      throw Error("The {} is written as {}. End the name {} in .{}.", request.subject,
                  request.subject == kDeckFilm ? "an MP4" : "a PDF", request.path.string(), format);
    if (request.paper.is_asked_for())
      throw Error("A title, a colour range and a width are for one figure, and not for a deck.");
  } else if (choice.is_film() && !is_screen(request.subject)) {
    throw Error("A film shows the {}, the {}, the {} or the whole {}, and not a single figure.", kStageAlone,
                kAsPresented, kWholeScreen, kDeckFilm);
  }
  if (choice.is_film()) host.require_video_encoder();
  const AtomicFile trial(request.path);
}

PixelSize export_file(Session& session, const ExportRequest& request, const std::stop_token& stop,
                      const ProgressListener& on_progress) {
  check_export(request, session.host());
  if (request.subject == kRevision) return export_revision(session, request, stop);
  if (request.subject == kSlides) return export_slides(session, request, stop, on_progress);
  if (request.subject == kDeckFilm) return export_deck_film(session, request, stop, on_progress);
  if (extension_of(request.path) == "html") return export_html_handout(session, request, stop, on_progress);
  if (is_whole_deck(request.subject)) return export_handout(session, request, stop, on_progress);
  const ExportChoice choice{request.subject, extension_of(request.path)};
  FigureRenderer renderer(session, request.subject,
                          request.size || choice.format != "gif" ? request.size : PixelSize{1280, 720}, stop,
                          request.paper);
  if (choice.is_data()) return export_numbers(renderer, request.path);
  if (choice.is_film()) {
    export_film(renderer, request, on_progress);
  } else {
    export_picture(renderer, request);
  }
  return renderer.size();
}

}  // namespace llmx
