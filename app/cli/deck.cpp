#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/drawing/markup.hpp"
#include "app/export/deck_walk.hpp"
#include "app/formats/scene_file.hpp"
#include "app/jobs/preload.hpp"
#include "app/platform/desktop/desktop_host.hpp"
#include "app/views/lesson/chapters.hpp"
#include "core/base/utf8.hpp"

namespace llmx::cli {
namespace {

struct DeckOptions {
  std::string scene, out;
  bool fetches = false, checks = false, for_students = false;
};

/// A deck of the same title, unless it would lose all its notes.
bool holds_same_deck(const fs::path& path, const DeckOptions& own, const std::string& encoding) {
  if (resolved_path(path) == resolved_path(own.scene)) return true;
  const std::shared_ptr<const Lesson> lesson = first_state().lesson;
  const auto has_notes = [](const Deck& deck) {
    return std::ranges::any_of(deck.slides, [](const Slide& slide) { return !slide.notes.empty(); });
  };
  const Deck written = read_scene_file(own.scene, *lesson, encoding).deck;
  try {
    const SceneFile found = read_scene_file(path.string(), *lesson);
    return found.is_deck && found.deck.title == written.title &&
           (!has_notes(found.deck) || (has_notes(written) && !own.for_students));
  } catch (const Error&) {
    return false;  // no deck, or one of a newer format
  }
}

std::vector<DeckProblem> find_problems(const SceneFile& file, const ModelBundle& models, const Compute& compute) {
  AppState state = first_state();
  adopt(state, {.is_deck = true, .deck = file.deck});
  state.work.bundle = share(models);
  const platform::DesktopHost host(platform::user_storage());
  InlineExecutor executor(compute);
  Session session(std::move(state), host, executor);
  return check_deck(session, compute.stop, ProgressBar::shared());
}

void report_check(const Deck& deck, const std::vector<DeckProblem>& problems, OrderedJson json, bool as_json) {
  const auto failures = std::ranges::count(problems, false, &DeckProblem::is_optional);
  json["ready"] = failures == 0;
  json["problems"] = OrderedJson::array();
  for (const DeckProblem& problem : problems) {
    const std::string& title = deck.slides[problem.slide].title;
    json["problems"].push_back({{"scene", problem.slide + 1},
                                {"click", problem.cues},
                                {"title", title},
                                {"optional", problem.is_optional},
                                {"message", problem.text}});
    if (!as_json) fmt::print("{}, {}: {}\n", problem.place(), utf8::in_quotes(title), problem.text);
  }
  if (as_json) print_json(json);
  if (failures > 0)
    throw Error("The deck is not ready: it would fail in {}. Mend those, or mark their scenes as optional.",
                counted(failures, "place"));
  if (!as_json)
    fmt::print("The deck is ready{}.\n",
               problems.empty() ? ": every scene and click ran" : ", but for those optional scenes");
}

void deck(const Invocation& invocation, const DeckOptions& own) {
  const auto& [options, compute] = invocation;
  const std::shared_ptr<const Lesson> lesson = first_state().lesson;
  const SceneFile file = read_scene_file(own.scene, *lesson, options.encoding);
  const PreloadList list = PreloadList::of(file.deck.slides, *lesson);
  const Preloaded preloaded =
      preload(list, {file.deck.carried}, platform::user_storage(),
              own.fetches ? HubModels::download : HubModels::from_cache, compute, ProgressBar::shared());
  // A check names the scenes of a model that cannot be opened, and goes on.
  if (!preloaded.error_text.empty() && own.checks) print_note(preloaded.error_text);
  if (!preloaded.error_text.empty() && !own.checks) throw Error("{}", preloaded.error_text);
  if (own.for_students) std::ranges::for_each(write_student_deck(own.out, file.deck, preloaded.bundle), print_note);
  if (!own.out.empty() && !own.for_students) write_deck(own.out, file.deck, preloaded.bundle);

  OrderedJson scenes = OrderedJson::array();
  for (const Slide& slide : file.deck.slides)
    scenes.push_back({{"title", slide.title}, {"clicks", slide.script.size()}});
  const OrderedJson json = {{"title", file.deck.title}, {"scenes", scenes}, {"missing", preloaded.missing}};
  if (own.checks) return report_check(file.deck, find_problems(file, preloaded.bundle, compute), json, options.json);
  if (options.json) return print_json(json);
  fmt::print("{}: {} scenes\n", utf8::in_quotes(file.deck.title), scenes.size());
  if (preloaded.missing.empty())
    fmt::print("Every model is at hand, so it needs no network. Add --check to run every scene.\n");
  for (const std::string& source : preloaded.missing)
    fmt::print("{} is not on this computer. Add --fetch to download it.\n", utf8::in_quotes(source));
}

}  // namespace

void define_deck(CommandLine& line) {
  const auto [command, own] = line.add("deck", "Check that a deck is ready, and fetch its models", deck);
  const DeckOptions& given = own;
  line.let_replace(command.add_option("--scene", own.scene, "A file, attention-10 or transformer-45"),
                   [&given] { return !given.for_students; })
      ->required();
  line.add_encoding_option(command);
  command.add_flag("--fetch", own.fetches, "Download those that are not");
  command.add_flag("--check", own.checks, "Run every scene and click, and exit with 1 if one would fail");
  line.guard(command.add_option("--out", own.out, "Also write the deck, with all its sandbox models inside"),
             [&](const fs::path& path) { return holds_same_deck(path, given, line.options.encoding); });
  command
      .add_flag("--for-students", own.for_students,
                "Write it without the notes, or anything else that the room does not see")
      ->needs("--out");
}

}  // namespace llmx::cli
