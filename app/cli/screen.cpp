// The commands that show a scene: in the window, and in a file.
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/cli/view_options.hpp"
#include "app/export/export.hpp"
#include "app/export/figure_renderer.hpp"
#include "app/platform/desktop/desktop_host.hpp"
#include "app/platform/desktop/process.hpp"
#include "app/state/guide.hpp"
#include "app/state/presenting.hpp"
#include "app/ui/application.hpp"
#include "core/base/json.hpp"
#include "core/base/text_file.hpp"

namespace llmx::cli {
namespace {

/// Otherwise the window goes back to where the user left off.
bool names_a_place(const Options& options) {
  const std::set<std::string> settings = {"--size",           "--report",  "--threads",  "--lesson",
                                          "--reduced-motion", "--json",    "--theme",    "--text-size",
                                          "--monitor",        "--present", "--encoding", "--language"};
  return !std::ranges::includes(settings, options.given);
}

bool is_in_another_encoding(const std::string& path, const std::string& encoding) {
  try {
    if (is_file(path)) read_text(path, {kJsonFileLimit, encoding});
    return false;
  } catch (const EncodingError&) {
    return true;
  }
}

/// Takes a file that is not in the named encoding out of the options, so that the window can ask for another.
std::optional<FileRequest> take_unreadable_file(Options& options, ViewOptions& view) {
  FileRequest request{.slide = view.slide.value_or(1) - 1, .cues = view.clicks, .encoding = options.encoding};
  if (view.scene && is_in_another_encoding(*view.scene, options.encoding)) {
    request.path = *view.scene;
    view.scene.reset();
  } else if (view.subtracted_run.empty() && is_in_another_encoding(view.run, options.encoding)) {
    request.path = std::exchange(view.run, "");
  } else if (options.file && is_in_another_encoding(*options.file, options.encoding)) {
    request.kind = FileRequest::Kind::open_text;
    request.path = *options.file;
    options.file.reset();
  }
  if (request.path.empty()) return std::nullopt;
  request.path = absolute_path(request.path).string();
  return request;
}

void open_window(const Invocation& typed, ViewOptions view) {
  Options options = typed.options;
  const std::optional<FileRequest> unreadable = take_unreadable_file(options, view);
  const Invocation invocation{options, typed.compute};
  WindowOptions window;
  if (!view.report.empty())
    window.on_report = [&](const std::string& report) { write_atomically(view.report, report, Durability::process); };
  if (view.size) window.size = {parse_size(*view.size).width, parse_size(*view.size).height};
  const platform::DesktopHost host(platform::user_storage(), platform::Window::wake);

  AppState state = state_for(invocation, view);
  SavedSession saved_session(host.storage().saved_session);
  if (!names_a_place(invocation.options))
    guide::go_to(state, guide::kFirstScreen);  // until there is a place to return to
  saved_session.restore(state, !names_a_place(invocation.options));
  if (options.model == worked::kSource && !view.scene) state.scene.inputs.model.edits = state.window.own_weights;
  if (unreadable) request_file(state, *unreadable);
  apply_settings(view, state.settings);
  if (!view.time) guide::play_from(state, kGrowUntil);
  state.work.wants_active_head = (options.text || options.file) && !view.head && !options.layer && options.damp.empty();
  state.work.wants_sweep = state.scene.shows_lab() && !view.scene;
  if (view.present) presenting::start(state);

  platform::tune_allocator(/*kept_megabytes=*/4);  // a window lives long
  ThreadedExecutor executor(invocation.compute.pool);
  Application application(std::move(state), std::move(window), std::move(saved_session), host, executor);
  run_until_closed(application, invocation.compute.stop);
}

struct RenderOptions {
  std::string out, figure, title, range, width;
  std::optional<int> frames_per_second;
  bool editable_text = false, prints_progress = false;
};

/// By how our writers begin a file. Another program that uses the same library, such as cairo, may begin alike.
bool holds_figure(const fs::path& path) {
  using namespace std::string_view_literals;
  const std::map<std::string, std::string_view> marks = {{"png", "sRGB\0\xAE\xCE\x1C\xE9"sv},
                                                         {"svg", "<style>text{font-kerning:none;"},
                                                         {"pdf", "\n%\xB5\xED\xAE\xFB\n"},
                                                         {"mp4", "colrnclx\0\x01\0\x0D"sv},
                                                         {"gif", "NETSCAPE2.0"},
                                                         {"html", kHandoutMark},
                                                         {"csv", "\xEF\xBB\xBF,"},
                                                         {"npy", "{'descr': '<f4', 'fortran_order': False"}};
  const auto mark = marks.find(extension_of(path));
  const std::string start = start_of(path);
  const std::size_t found = mark == marks.end() ? std::string::npos : start.find(mark->second);
  if (found == std::string::npos) return false;
  // No other chunk stands between a PNG's colour space and its pixels.
  return mark->first != "png" || start.find("IDAT") == found + mark->second.size() + 4;
}

std::string subject_for(const ViewOptions& view, const RenderOptions& own, const AppState& state) {
  if (!own.figure.empty()) return own.figure;
  if (state.deck.current && !view.slide && extension_of(own.out) == "pdf") return kHandout;
  if (state.deck.current && extension_of(own.out) == "html") return kStudentHandout;
  return view.present || state.deck.current ? kAsPresented : kWholeScreen;
}

void render(const Invocation& invocation, const ViewOptions& view, const RenderOptions& own) {
  const auto& [options, compute] = invocation;
  AppState state = state_for(invocation, view);
  state.deck.shows_panel = false;
  apply_settings(view, state.settings);
  PaperOptions paper{{own.title}};
  if (!own.range.empty()) paper.style.range = parse_color_range(own.range);
  if (!own.width.empty()) paper.width = parse_width(own.width);
  const ExportRequest request{.path = own.out,
                              .subject = subject_for(view, own, state),
                              .size = view.size ? std::optional(parse_size(*view.size)) : std::nullopt,
                              .one_beat = view.beat.has_value(),
                              .frames_per_second = own.frames_per_second,
                              .report = view.report,
                              .editable_text = own.editable_text,
                              .paper = paper,
                              .on_note = print_note};
  const platform::DesktopHost host(platform::user_storage());
  check_export(request, host);

  InlineExecutor executor(compute);
  Session session(std::move(state), host, executor);
  if (!is_whole_deck(request.subject)) {
    settle_on(session, {}, compute.stop);
    if (const auto& run = session.results().run) {
      std::ranges::for_each(run->model->notes, print_note);
      invocation.check_heads(run->config(), view.head.value_or(0));
      if (options.pair) invocation.tokens(run->model->vocabulary);  // refuses a model that takes no pairs
    }
    if (session.results().loading.is_absent)
      print_note(fmt::format("This stop only offers its model. To download it, run: predict --model {} --text Hello",
                             session.state().scene.inputs.model.source));
  }
  ProgressBar bar;
  const PixelSize size = export_file(session, request, compute.stop, [&](const Progress& progress) {
    bar.show(progress);
    if (!own.prints_progress) return;
    fmt::print("{:.3f}\n", progress.done / progress.total);
    std::fflush(stdout);
  });
  if (options.json) print_json({{"out", own.out}, {"width", size.width}, {"height", size.height}});
}

}  // namespace

void define_render_and_window(CommandLine& line) {
  const auto view = std::make_shared<ViewOptions>();
  const auto own = std::make_shared<RenderOptions>();
  CLI::App& command = line.add("render", "Write a picture, a film, a handout or a matrix, with no display",
                               [view, own](const Invocation& invocation) { render(invocation, *view, *own); });
  add_view_options(line, command, *view);
  line.guard(
          command.add_option("--out", own->out, "The file to write: .png, .svg, .pdf, .mp4, .gif, .csv, .npy or .html"),
          holds_figure)
      ->required();
  command.add_option("--figure", own->figure,
                     "screen, stage, presenter, or one matrix or plot, such as w_o; of a deck, handout, "
                     "student-handout, slides or deck (a film); revision, for the page to revise from");
  command.add_option("--title", own->title, "The figure's own title")->needs("--figure");
  command.add_option("--range", own->range, "The value at which its colours are full")
      ->check(accepted_by(parse_color_range))
      ->needs("--figure");
  command.add_option("--width", own->width, "On paper, such as 85mm or 3.3in; its text is then at least 7 points")
      ->check(accepted_by(parse_width))
      ->needs("--figure");
  command.add_option("--fps", own->frames_per_second, "Frames a second (default: 30, and 12 in a GIF)")
      ->check(CLI::Range(1, 60));
  command.add_flag("--editable-text", own->editable_text,
                   "In an SVG: plain text, which looks right only with the font Roboto");
  command.add_flag("--progress", own->prints_progress, "Print the share that is done, line by line")
      ->excludes("--json");

  CLI::App& window = line.set_default([view](const Invocation& invocation) { open_window(invocation, *view); });
  add_view_options(line, window, *view);
  window.add_option("--monitor", view->monitor, "To present on: its name, or its number from 1");
}

}  // namespace llmx::cli
