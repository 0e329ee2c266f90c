#include "app/desk/desk.hpp"

#include <fmt/ranges.h>
#include "app/platform/file_dialog.hpp"
#include "app/platform/subprocess.hpp"
#include "app/state/chooser.hpp"
#include "app/state/deck_editing.hpp"
#include "app/state/files/scene_file.hpp"
#include "app/state/presenting.hpp"
#include "core/error.hpp"

#include "core/system.hpp"

namespace llmx {
namespace {

std::string extension_for(const Scene& scene, const Errand& errand) {
  if (errand.writing) return errand.writing->extension;
  return errand.kind == Errand::Kind::export_file ? scene.paperwork.exporting.format : "json";
}

std::string suggested_name(const Scene& scene, const Errand& errand) {
  if (errand.opens()) return "";
  const std::string place = scene.lab.open ? std::string(lab::name_of(scene.lab.page, kLabPageNames))
                                           : fmt::format("step{}-beat{}", scene.moment.step, scene.moment.beat() + 1);
  const std::string& subject = scene.paperwork.exporting.subject;
  std::string name = scene.lecture.deck ? scene.lecture.deck->title.substr(0, 200) : "deck";
  if (errand.kind == Errand::Kind::save_scene) name = "scene-" + place;
  if (errand.kind == Errand::Kind::export_file && subject != kHandout) name = subject + "-" + place;
  if (errand.writing) name = errand.writing->name;
  std::ranges::replace_if(name, [](char c) { return c == '/' || c == '\n'; }, '-');
  return chooser::with_extension(name, extension_for(scene, errand));
}

/// For a deck whose file was changed elsewhere, and now has that checksum.
Action ask_before_replacing(const fs::path& path, const std::string& checksum) {
  const auto save_as = [](Scene& scene) { scene.paperwork.errand = {Errand::Kind::save_deck}; };
  const auto replace = [=](Scene& scene) {
    scene.paperwork.deck_checksums[path] = checksum;
    scene.paperwork.errand = {Errand::Kind::save_deck, path};
  };
  const auto confirmation = std::make_shared<const Confirmation>(
      Confirmation{"The deck's file has changed",
                   fmt::format("Another window or program has saved {:.100} since it was opened here. Replacing it "
                               "would erase those changes.",
                               path.filename().string()),
                   {{"save-as", "Save under another name…", save_as}, {"replace", "Replace it", replace}}});
  return [confirmation](Scene& scene) { scene.paperwork.confirmation = confirmation; };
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
  if (asked.errand) run(*asked.errand);
  keeper_.update(session_);
  session_.dispatch([&](Scene& scene) {
    scene.paperwork.errand.reset();
    scene.paperwork.cancels = false;
    scene.paperwork.toil = chores_.toil() ? chores_.toil() : keeper_.toil();
  });
}

void Desk::ask_to_quit() {
  finish();
  session_.dispatch(
      [](Scene& scene) { decks::leave_safely(scene, [](Scene& edited) { edited.paperwork.quits = true; }); });
}

void Desk::finish() {
  keeper_.finish(session_.scene());
  keeper_.update(session_);
}

void Desk::run(const Errand& errand) {
  const fs::path path = errand.path;
  if (path.empty()) return ask_for_path(errand);
  if (path.is_absolute() && path.parent_path() != options_.drafts) folder_ = path.parent_path();
  switch (errand.kind) {
    case Errand::Kind::save_scene: return save_scene(path);
    case Errand::Kind::save_deck: return save_deck(path);
    case Errand::Kind::export_file: return export_to(path);
    case Errand::Kind::write: return write(errand);
    default:
      chores_.start([errand, in_lab = session_.scene().lab.open](const std::stop_token&, const Chores::Report&) {
        return open_any_file(errand, in_lab);
      });
  }
}

void Desk::ask_for_path(const Errand& errand) {
  const Scene& scene = session_.scene();
  const std::string extension = extension_for(scene, errand);
  const std::string patterns = errand.opens() ? fmt::format("*.{}", fmt::join(kOpenableExtensions, " *."))
                                              : chooser::with_extension("*", extension).string();
  const platform::FileRequest request{
      !errand.opens(), (is_folder(folder_) ? folder_ : expand_home("~")) / suggested_name(scene, errand), patterns};
  const auto ask_here = [=](const fs::path& suggestion) -> Action {
    return [=](Scene& edited) { chooser::open(edited, errand, suggestion, extension); };
  };
  if (scene.settings.own_file_dialog) return session_.dispatch(ask_here(request.suggestion));
  chores_.start([=](const std::stop_token& stop, const Chores::Report& report) -> Action {
    report({"Choose the file in the desktop's dialog."});
    const std::optional<fs::path> chosen = platform::ask_for_file(request, stop);
    if (!chosen) return ask_here(request.suggestion);
    if (chosen->empty()) return {};
    Errand placed = errand;
    placed.path = request.saves ? chooser::with_extension(*chosen, extension) : *chosen;
    // The desktop asked about replacing another name than this one.
    if (placed.path != *chosen && is_file(placed.path)) return ask_here(placed.path);
    return [placed](Scene& edited) { edited.paperwork.errand = placed; };
  });
}

void Desk::write(const Errand& errand) {
  chores_.start([errand, this](const std::stop_token& stop, const Chores::Report& report) -> Action {
    report({"Saving " + errand.path});
    errand.writing->write(errand.path, storage_.hub, {pool_, stop});
    return [path = errand.path](Scene& scene) { scene.notice = {fmt::format("Saved {}.", path)}; };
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
  const auto& checksums = session_.scene().paperwork.deck_checksums;
  // Before any other file is replaced, its dialog has asked.
  const bool is_own_file = path == deck->path && checksums.contains(path);
  const std::string known = is_own_file ? checksums.at(path) : "";
  chores_.start([=, this, luggage = session_.scene().luggage](const std::stop_token& stop,
                                                              const Chores::Report& report) -> Action {
    const auto on_progress = [&](const Progress& progress) {
      report({"Saving the deck with its models. " + progress.task});
    };
    const Packed packed = pack(PackingList::of(deck->slides), {deck->carried, luggage}, storage_, HubModels::skip,
                               {pool_, stop}, on_progress);
    const std::scoped_lock lock(saving_);
    const std::string found = is_own_file ? checksum_of(path) : "";
    if (!found.empty() && found != known && found != last_saved_) return ask_before_replacing(path, found);
    write_deck(path, *deck, packed.luggage);
    last_saved_ = checksum_of(path);
    return [path, deck, checksum = last_saved_](Scene& scene) {
      scene.paperwork.deck_checksums[path] = checksum;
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
