#include "app/files/file_controller.hpp"

#include <fmt/ranges.h>
#include "app/export/export.hpp"
#include "app/formats/scene_file.hpp"
#include "app/state/deck_editing.hpp"
#include "app/state/file_dialog.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/state/presenting.hpp"
#include "core/base/error.hpp"

#include "app/export/deck_walk.hpp"
#include "app/formats/capture.hpp"
#include "app/formats/scene_link.hpp"
#include "core/base/system.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

std::string extension_for(const AppState& state, const FileRequest& request) {
  if (request.writing) return request.writing->extension;
  if (request.opens_picture()) return "";
  return request.kind == FileRequest::Kind::export_file ? state.window.files.exporting.format : "json";
}

std::string suggested_name(const AppState& state, const FileRequest& request) {
  if (request.opens()) return "";
  std::string place =
      fmt::format("step{}-beat{}", state.scene.moment.step, state.lesson->index_of(state.scene.moment) + 1);
  if (state.scene.shows_map()) place = "map";
  if (state.scene.shows_lab()) place = state.scene.lab.page;
  const std::string& subject = state.window.files.exporting.subject;
  std::string name =
      state.deck.current ? fmt::format("{:.60}", utf8::escape_stray_bytes(state.deck.current->title)) : "deck";
  if (request.kind == FileRequest::Kind::save_scene) name = "scene-" + place;
  if (request.kind == FileRequest::Kind::export_file && subject != kHandout && subject != kDeckFilm)
    name = is_whole_deck(subject) ? name + " " + subject : subject + (subject == kRevision ? "" : "-" + place);
  if (request.kind == FileRequest::Kind::save_for_students) name += " for students";
  if (request.writing) name = request.writing->name;
  constexpr std::string_view kBarredOnSomeSystem = "/\\:*?\"<>|\n\t";
  std::ranges::replace_if(name, [&](char c) { return kBarredOnSomeSystem.find(c) != std::string_view::npos; }, '-');
  return file_dialog::with_extension(name, extension_for(state, request)).string();
}

/// For a deck whose file was changed elsewhere, and now has that checksum.
Action ask_before_replacing(const fs::path& path, const std::string& checksum) {
  const auto save_as = [](AppState& state) { request_file(state, {FileRequest::Kind::save_deck}); };
  const auto replace = [=](AppState& state) {
    state.window.files.deck_checksums[path.string()] = checksum;
    request_file(state, {FileRequest::Kind::save_deck, path.string()});
  };
  return [=](AppState& state) {
    state.ask("messages.deck_file_changed",
              state.words().plain("messages.another_window_program",
                                  {{"file", fmt::format("{:.100}", path.filename().string())}}),
              {{"save-as", "messages.save_under_another", save_as}, {"replace", "messages.replace_it", replace}});
  };
}

/// What an export or a check starts from: the screen at rest, with the models that are in memory. Of a deck it has all,
/// or only the scene on screen.
AppState state_to_export(const AppState& state, const Results& results, bool whole_deck) {
  AppState exported{.lesson = state.lesson,
                    .settings = {.palette = state.settings.palette, .text_size = state.settings.text_size}};
  exported.guide.answers = state.guide.answers;
  exported.guide.given_up = state.guide.given_up;
  exported.guide.filled = state.guide.filled;
  exported.work.bundle = share(models_on_screen(results).followed_by(state.work.bundle.get()));
  presenting::show(exported, capture(state, results));
  if (presenting::current_slide(state) == nullptr) return exported;

  Deck deck = *state.deck.current;
  if (!whole_deck) {
    // The other scenes only keep their places, so that none of their models is opened.
    const Slide shown = deck.slides[state.deck.slide];
    std::ranges::fill(deck.slides, Slide{.plain = PlainSlide()});
    deck.slides[state.deck.slide] = shown;
    deck.slides[state.deck.slide].scene = exported.scene;
  }
  exported.deck = {.current = share(std::move(deck)), .slide = state.deck.slide, .cues = state.deck.cues};
  const Presentation& room = state.presentation;
  exported.presentation = {.caption = room.caption, .quiz = room.quiz, .opens_hidden = room.opens_hidden};
  if (state.scene.shows_slide()) presenting::cover_with_slide(exported);
  return exported;
}

ModelBundle models_to_carry(const Deck& deck, const std::shared_ptr<const ModelBundle>& at_hand, const Lesson& lesson,
                            const Storage& storage, const Compute& compute, const FileTasks::Report& report) {
  const auto on_progress = [&](const Progress& progress) {
    report({lesson.words().plain("messages.saving_deck", {{"task", progress.task}})});
  };
  return preload(PreloadList::of(deck.slides, lesson), {deck.carried, at_hand}, storage, HubModels::skip, compute,
                 on_progress)
      .bundle;
}

/// A sandbox of the user's own text cannot be trained again elsewhere, so its scene carries it.
ModelBundle bundle_for_scene(const AppState& state, const Results& results) {
  return (state.scene.inputs.model.recipe.task.is_own() ? models_on_screen(results) : ModelBundle())
      .followed_by(state.work.bundle.get());
}

Notice summary_of(const Words& say, const std::vector<DeckProblem>& problems) {
  const auto failure = std::ranges::find(problems, false, &DeckProblem::is_optional);
  if (problems.empty()) return {say.plain("messages.deck_ready_every")};
  if (failure == problems.end()) return {say.plain("messages.deck_ready_but")};
  return {say.plain("messages.deck_not_ready", {{"place", failure->place()}, {"failure", failure->text}}), true};
}

}  // namespace

FileController::FileController(Session& session, Executor& executor)
    : session_(session),
      host_(session.host()),
      preloader_(host_, executor),
      drafts_(host_, executor),
      tasks_(host_, executor) {
  const std::vector<std::string>& recent = session.state().window.files.recent;
  std::error_code ignored;
  folder_ = recent.empty() ? fs::current_path(ignored) : fs::path(recent.front()).parent_path();
}

void FileController::update() {
  for (const Action& outcome : tasks_.collect()) {
    session_.dispatch(outcome);
    session_.end_gesture();
  }
  for (const Effect& effect : session_.take_effects())
    std::visit([this](const auto& each) { carry_out(each); }, effect);
  preloader_.update(session_);
  drafts_.update(session_);
  session_.dispatch([&](AppState& state) {
    state.window.files.progress = tasks_.progress() ? tasks_.progress() : preloader_.progress();
  });
}

void FileController::carry_out(const CancelFileTask& /*effect*/) {
  if (tasks_.progress()) {
    tasks_.cancel();
  } else {
    preloader_.cancel(session_);
  }
}

void FileController::carry_out(const CheckDeck& /*effect*/) {
  if (presenting::current_slide(session_.state()) == nullptr) return;
  tasks_.start([this, deck = session_.state().deck.current,
                checked = state_to_export(session_.state(), session_.results(), true)](
                   const Compute& compute, const FileTasks::Report& report) -> Action {
    const std::string task = checked.words().plain("messages.checking_deck");
    report({task});
    InlineExecutor executor(compute);
    Session session(checked, host_, executor);
    const auto problems = check_deck(session, compute.stop, [&](const Progress& progress) {
      report({task, static_cast<float>(progress.done / progress.total)});
    });
    return [deck, problems](AppState& state) {
      if (state.deck.current != deck) {
        state.notify("messages.deck_changed_while");
        return;
      }
      state.deck.problems = problems;
      state.deck.shows_panel = true;
      state.window.notice = summary_of(state.words(), problems);
    };
  });
}

void FileController::carry_out(const CopyLink& /*effect*/) {
  session_.dispatch([&](AppState& state) {
    state.show_error(error_of([&] {
      require_scene_to_link(state);
      state.window.files.shows_site = state.settings.site.empty();
      if (state.window.files.shows_site) return;
      state.window.to_copy = link_to(state, session_.results(), state.settings.site, state.window.copies_frame);
      state.notify(state.window.copies_frame ? "messages.frame_copied" : "messages.link_clipboard_opens");
    }));
  });
}

void FileController::carry_out(const RemoveModels& /*effect*/) {
  tasks_.start([cache = host_.storage().hub.cache](const Compute&, const FileTasks::Report&) -> Action {
    std::error_code error;
    fs::remove_all(cache, error);
    return [error](AppState& state) {
      ++state.work.removals;
      state.notify("messages.downloaded_models_removed");
      if (error) state.complain("messages.not_all_could", {{"message", error.message()}});
    };
  });
}

void FileController::carry_out(const DeleteRun& effect) {
  std::error_code ignored;
  fs::remove(effect.path, ignored);
  session_.dispatch([](AppState& state) { ++state.work.removals; });
}

void FileController::ask_to_quit() {
  finish();
  session_.dispatch([](AppState& state) {
    decks::leave_safely(state, [](AppState& left) {
      lab_actions::leave_prompts_safely(left, [](AppState& edited) { edited.effects.emplace_back(Quit()); });
    });
  });
}

void FileController::carry_out(const FileRequest& request) {
  const fs::path path = request.path;
  if (path.empty()) return ask_for_path(request);
  const bool is_draft = path.parent_path() == host_.storage().drafts || path.parent_path() == host_.storage().runs;
  if (path.has_root_directory() && !is_draft) folder_ = path.parent_path();
  switch (request.kind) {
    case FileRequest::Kind::save_scene: return save_scene(path);
    case FileRequest::Kind::save_deck: return save_deck(path);
    case FileRequest::Kind::save_for_students: return save_for_students(path);
    case FileRequest::Kind::export_file: return export_to(path);
    case FileRequest::Kind::write: return write(request);
    case FileRequest::Kind::open:
    case FileRequest::Kind::open_text:
    case FileRequest::Kind::open_picture:
    case FileRequest::Kind::replace_picture:
    case FileRequest::Kind::open_task:
    case FileRequest::Kind::open_corpus:
    case FileRequest::Kind::open_reference:
      tasks_.start([request, scene = session_.state().scene, lesson = session_.state().lesson](
                       const Compute&, const FileTasks::Report&) { return open_any_file(request, scene, *lesson); });
  }
}

void FileController::ask_for_path(const FileRequest& request) {
  const AppState& state = session_.state();
  const std::string extension = extension_for(state, request);
  const std::string patterns = request.opens() ? fmt::format("*.{}", fmt::join(request.extensions(), " *."))
                                               : file_dialog::with_extension("*", extension).string();
  const FileQuestion question{
      !request.opens(), (is_folder(folder_) ? folder_ : expand_home("~")) / suggested_name(state, request), patterns};
  const auto ask_here = [=](const fs::path& suggestion) -> Action {
    return [=](AppState& edited) { file_dialog::open(edited, request, suggestion, extension); };
  };
  if (state.settings.own_file_dialog) return session_.dispatch(ask_here(question.suggestion));
  tasks_.start([=, this, &say = state.words()](const Compute& compute, const FileTasks::Report& report) -> Action {
    report({say.plain("messages.choose_in_dialog")});
    const std::optional<fs::path> chosen = host_.ask_for_file(question, compute.stop);
    if (!chosen) return ask_here(question.suggestion);
    if (chosen->empty()) return {};
    FileRequest placed = request;
    placed.path = (question.saves ? file_dialog::with_extension(*chosen, extension) : *chosen).string();
    // The desktop asked about replacing another name than this one.
    if (placed.path != *chosen && is_file(placed.path)) return ask_here(placed.path);
    return [placed](AppState& edited) { request_file(edited, placed); };
  });
}

void FileController::write(const FileRequest& request) {
  tasks_.start([request, this, &say = session_.state().words()](const Compute& compute,
                                                                const FileTasks::Report& report) -> Action {
    report({say.plain("messages.saving", {{"file", fs::path(request.path).filename().string()}})});
    request.writing->write(request.path, host_.storage().hub, compute);
    return [request, place = host_.deliver(request.path)](AppState& state) {
      if (request.writing->on_written) request.writing->on_written(state);
      state.notify("messages.saved", {{"place", place}});
    };
  });
}

void FileController::save_scene(const fs::path& path) {
  tasks_.start([this, path, scene = capture(session_.state(), session_.results()),
                bundle = bundle_for_scene(session_.state(), session_.results()),
                lesson = session_.state().lesson](const Compute&, const FileTasks::Report&) -> Action {
    write_scene(path, scene, &bundle, *lesson);
    return [path, place = host_.deliver(path)](AppState& state) {
      note_recent(state, path);
      state.notify("messages.saved", {{"place", place}});
    };
  });
}

void FileController::save_deck(const fs::path& path) {
  const std::shared_ptr<const Deck> deck = session_.state().deck.current;
  if (!deck) return;
  const auto& checksums = session_.state().window.files.deck_checksums;
  // Before any other file is replaced, its dialog has asked.
  const bool is_own_file = path == deck->path && checksums.contains(path.string());
  const std::string known = is_own_file ? checksums.at(path.string()) : "";
  tasks_.start([=, this, bundle = session_.state().work.bundle, lesson = session_.state().lesson](
                   const Compute& compute, const FileTasks::Report& report) -> Action {
    const ModelBundle models = models_to_carry(*deck, bundle, *lesson, host_.storage(), compute, report);
    const std::scoped_lock lock(saving_);
    const std::string found = is_own_file ? checksum_of(path) : "";
    if (!found.empty() && found != known && found != last_saved_) return ask_before_replacing(path, found);
    write_deck(path, *deck, models);
    last_saved_ = checksum_of(path);
    return [path, deck, checksum = last_saved_, place = host_.deliver(path)](AppState& state) {
      state.window.files.deck_checksums[path.string()] = checksum;
      note_recent(state, path);
      state.notify("messages.saved", {{"place", place}});
      if (!state.deck.current || state.deck.current->draft_name != deck->draft_name) return;
      // It may have been edited further while it was written.
      const bool is_as_written = state.deck.current == deck;
      if (state.deck.current->path != path) {
        Deck renamed = *state.deck.current;
        renamed.path = renamed.source = path.string();
        state.deck.current = share(std::move(renamed));
      }
      state.deck.saved = is_as_written ? state.deck.current : deck;
    };
  });
}

void FileController::save_for_students(const fs::path& path) {
  const AppState& state = session_.state();
  if (!state.deck.current) return;
  tasks_.start([this, path, deck = state.deck.current, bundle = state.work.bundle, lesson = state.lesson](
                   const Compute& compute, const FileTasks::Report& report) -> Action {
    const std::vector<std::string> advice =
        write_student_deck(path, *deck, models_to_carry(*deck, bundle, *lesson, host_.storage(), compute, report));
    return [place = host_.deliver(path), advice](AppState& edited) {
      edited.window.notice = {trimmed(
          edited.words().plain("messages.saved_without_your", {{"place", place}, {"advice", joined(advice, " ")}}))};
    };
  });
}

void FileController::export_to(const fs::path& path) {
  const ExportChoice choice = session_.state().window.files.exporting;
  tasks_.start([=, this,
                exported = state_to_export(session_.state(), session_.results(), is_whole_deck(choice.subject))](
                   const Compute& compute, const FileTasks::Report& report) -> Action {
    const std::string task = exported.words().plain("messages.exporting", {{"file", path.filename().string()}});
    report({task});
    ExportRequest request{
        .path = path, .subject = choice.subject, .one_beat = !choice.whole_step, .editable_text = choice.editable_text};
    request.paper.style = {choice.title, choice.range};
    if (!choice.width.empty()) request.paper.width = parse_width(choice.width);
    if (!choice.size.empty()) request.size = parse_size(choice.size);
    std::string notes;
    request.on_note = [&](const std::string& note) { notes += " " + note; };
    InlineExecutor executor(compute);
    Session session(exported, host_, executor);
    export_file(session, request, compute.stop,
                [&](const Progress& progress) { report({task, static_cast<float>(progress.done / progress.total)}); });
    return [place = host_.deliver(path), notes](AppState& edited) {
      edited.notify("messages.exported", {{"place", place}, {"notes", notes}});
    };
  });
}

}  // namespace llmx
