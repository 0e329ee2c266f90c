#include "app/desk/desk.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include "app/platform/file_dialog.hpp"
#include "app/platform/subprocess.hpp"
#include "app/state/chooser.hpp"
#include "app/state/files/scene_file.hpp"
#include "app/state/presenting.hpp"
#include "core/error.hpp"
#include "core/io/text_file.hpp"
#include "core/system.hpp"

namespace llmx {
namespace {

std::string suggested_name(const Scene& scene, Errand::Kind kind) {
  const std::string place = fmt::format("step{}-beat{}", scene.moment.step, scene.moment.beat() + 1);
  const ExportChoice& choice = scene.paperwork.exporting;
  std::string name = scene.lecture.deck ? scene.lecture.deck->title.substr(0, 200) : "deck";
  if (kind == Errand::Kind::save_scene) name = "scene-" + place;
  if (kind == Errand::Kind::export_file && choice.subject != kHandout) name = choice.subject + "-" + place;
  std::ranges::replace_if(name, [](char c) { return c == '/' || c == '\n'; }, '-');
  return kind == Errand::Kind::open ? "" : name + "." + (kind == Errand::Kind::export_file ? choice.format : "json");
}

/// Removed with what it holds.
struct ScratchFolder {
  ScratchFolder() {
    std::string name = (fs::temp_directory_path() / "llm-explorer-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr)
      throw Error("Cannot make a folder in {}. Check TMPDIR.", fs::temp_directory_path().string());
    path = name;
  }
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  fs::path path;
};

}  // namespace

void note_recent(Scene& scene, const fs::path& path) {
  std::vector<std::string>& recent = scene.paperwork.recent;
  std::erase(recent, path.string());
  recent.insert(recent.begin(), path.string());
  recent.resize(std::min(recent.size(), kMostRecentFiles));
}

Action open_dropped(const fs::path& path) {
  const bool is_part_of_a_model = path.filename() == "config.json" || extension_of(path) == "safetensors";
  if (is_folder(path) || is_part_of_a_model)
    return [folder = is_part_of_a_model ? path.parent_path() : path](Scene& scene) { scene.opening = folder; };
  return [path](Scene& scene) { scene.paperwork.errand = {Errand::Kind::open, path}; };
}

Desk::Desk(Session& session, const Storage& storage, DeskOptions options, ThreadPool& pool,
           const std::function<void()>& wake)
    : session_(session),
      storage_(storage),
      options_(std::move(options)),
      pool_(pool),
      keeper_(storage, options_.drafts, pool, wake),
      chores_(wake) {
  const std::vector<std::string>& recent = session.scene().paperwork.recent;
  std::error_code ignored;
  folder_ = recent.empty() ? fs::current_path(ignored) : fs::path(recent.front()).parent_path();
}

void Desk::update() {
  for (const Action& outcome : chores_.collect()) {
    session_.dispatch(outcome);
    session_.end_gesture();
  }
  const Paperwork asked = session_.scene().paperwork;
  if (asked.cancels) chores_.toil() ? chores_.cancel() : keeper_.cancel(session_);
  if (const auto& errand = asked.errand) {
    if (fs::path(errand->path).is_absolute() && fs::path(errand->path).parent_path() != options_.drafts)
      folder_ = fs::path(errand->path).parent_path();
    if (errand->path.empty()) {
      ask_for_path(*errand);
    } else if (errand->kind == Errand::Kind::open) {
      open(*errand);
    } else if (errand->kind == Errand::Kind::export_file) {
      export_to(errand->path);
    } else {
      errand->kind == Errand::Kind::save_deck ? save_deck(errand->path) : save_scene(errand->path);
    }
  }
  keeper_.update(session_);
  session_.dispatch([&](Scene& scene) {
    scene.paperwork.errand.reset();
    scene.paperwork.cancels = false;
    scene.paperwork.toil = chores_.toil() ? chores_.toil() : keeper_.toil();
  });
}

void Desk::finish() {
  keeper_.finish(session_.scene());
  keeper_.update(session_);
}

void Desk::ask_for_path(const Errand& errand) {
  const Scene& scene = session_.scene();
  const Errand::Kind kind = errand.kind;
  const platform::FileRequest request{kind != Errand::Kind::open,
                                      (is_folder(folder_) ? folder_ : expand_home("~")) / suggested_name(scene, kind),
                                      kind == Errand::Kind::export_file ? scene.paperwork.exporting.format : "json"};
  const auto ask_here = [kind, request](const fs::path& suggestion) -> Action {
    return [=](Scene& edited) { chooser::open(edited, kind, suggestion, request.extension); };
  };
  if (scene.settings.own_file_dialog) return session_.dispatch(ask_here(request.suggestion));
  chores_.start([=](const std::stop_token& stop, const Chores::Report& report) -> Action {
    report({"Choose the file in the desktop's dialog."});
    const std::optional<fs::path> chosen = platform::ask_for_file(request, stop);
    if (!chosen) return ask_here(request.suggestion);
    if (chosen->empty()) return {};
    const fs::path path = request.saves ? chooser::with_extension(*chosen, request.extension) : *chosen;
    // The desktop asked about replacing another name than this one.
    if (path != *chosen && is_file(path)) return ask_here(path);
    return [kind, path](Scene& edited) { edited.paperwork.errand = {kind, path}; };
  });
}

void Desk::open(const Errand& errand) {
  chores_.start([errand](const std::stop_token&, const Chores::Report&) -> Action {
    if (extension_of(errand.path) == "txt") {
      std::string text = read_text_file(errand.path);
      if (text.ends_with('\n')) text.pop_back();
      return [text](Scene& scene) { actions::set_text(scene, text, TextOrigin::user); };
    }
    return [errand, file = read_scene_file(errand.path)](Scene& scene) {
      adopt(scene, file, errand.slide, errand.cues);
      if (file.is_draft) scene.notice = {"This deck has changes that were never saved. They are all here."};
      if (!file.is_draft && !file.deck.path.empty()) note_recent(scene, file.deck.path);
    };
  });
}

void Desk::save_scene(const fs::path& path) {
  chores_.start([path, still = capture(session_.scene(), session_.results()), luggage = session_.scene().luggage](
                    const std::stop_token&, const Chores::Report&) -> Action {
    write_scene(path, still, luggage.get());
    return [path](Scene& scene) {
      note_recent(scene, path);
      scene.notice = {fmt::format("Saved {}.", path.string())};
    };
  });
}

void Desk::save_deck(const fs::path& path) {
  const std::shared_ptr<const Deck> deck = session_.scene().lecture.deck;
  if (!deck) return;
  chores_.start([=, this, luggage = session_.scene().luggage](const std::stop_token& stop,
                                                              const Chores::Report& report) -> Action {
    const auto on_progress = [&](const Progress& progress) {
      report({"Saving the deck with its models. " + progress.task});
    };
    write_deck(path, *deck,
               pack(PackingList::of(deck->slides), {deck->carried, luggage}, storage_, HubModels::skip, {pool_, stop},
                    on_progress)
                   .luggage);
    return [path, deck](Scene& scene) {
      note_recent(scene, path);
      scene.notice = {fmt::format("Saved {}.", path.string())};
      Lecture& lecture = scene.lecture;
      if (!lecture.deck || lecture.deck->draft_name != deck->draft_name) return;
      // It may have been edited further while it was written.
      const bool is_as_written = lecture.deck == deck;
      if (lecture.deck->path != path) {
        Deck renamed = *lecture.deck;
        renamed.path = renamed.source = path;
        lecture.deck = std::make_shared<const Deck>(std::move(renamed));
      }
      lecture.saved = is_as_written ? lecture.deck : deck;
    };
  });
}

void Desk::export_to(const fs::path& path) {
  const Scene& scene = session_.scene();
  const ExportChoice& choice = scene.paperwork.exporting;
  const Still still = capture(scene, session_.results());
  std::vector<std::string> arguments = {
      "render",
      "--progress",
      "--out=" + path.string(),
      "--figure=" + choice.subject,
      fmt::format("--theme={}", kPaletteNames.at(static_cast<std::size_t>(scene.settings.palette))),
      fmt::format("--text-size={}", scene.settings.text_size)};
  arguments.insert(arguments.end(), options_.exporter_arguments.begin(), options_.exporter_arguments.end());
  if (choice.editable_text) arguments.emplace_back("--editable-text");
  if (!choice.size.empty()) arguments.push_back("--size=" + choice.size);
  if (choice.is_film() && !choice.whole_step) arguments.push_back(fmt::format("--beat={}", still.moment.beat() + 1));

  std::optional<Deck> deck;
  if (lectures::current_slide(scene) != nullptr && (choice.subject == kHandout || choice.subject == kAsPresented))
    deck = *scene.lecture.deck;
  if (deck && choice.subject == kAsPresented) {
    Slide& slide = deck->slides[scene.lecture.slide];
    slide = {slide.title, "", scene.lecture.caption, still, {}};
    arguments.push_back(fmt::format("--slide={}", scene.lecture.slide + 1));
  }
  const Luggage luggage = Luggage::shown_in(session_.results()).followed_by(scene.luggage.get());

  chores_.start(
      [=, program = options_.exporter](const std::stop_token& stop, const Chores::Report& report) mutable -> Action {
        const std::string task = "Exporting " + path.filename().string();
        report({task});
        const ScratchFolder scratch;
        const fs::path source = scratch.path / "scene.json";
        deck ? write_deck(source, *deck, luggage) : write_scene(source, still, &luggage);
        arguments.push_back("--scene=" + source.string());
        platform::Subprocess exporter(program, arguments);
        const int status = exporter.wait(stop, [&] {
          const std::string lines = exporter.output();
          if (!lines.empty()) report({task, std::strtof(lines.c_str() + lines.rfind('\n') + 1, nullptr)});
        });
        if (status == 0) return [path](Scene& edited) { edited.notice = {fmt::format("Exported {}.", path.string())}; };
        const std::string complaint = exporter.errors();
        if (complaint.empty()) throw Error("The export ended with status {}. Try a smaller size.", status);
        throw Error("{}", complaint.substr(complaint.starts_with("llm-explorer: ") ? complaint.find(' ') + 1 : 0));
      });
}

}  // namespace llmx
