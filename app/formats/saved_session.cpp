#include "app/formats/saved_session.hpp"

#include <cfloat>
#include "app/formats/scene_file.hpp"
#include "app/formats/scene_json.hpp"
#include "app/state/actions.hpp"
#include "app/state/guide.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/state/navigation.hpp"
#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/families/descriptions.hpp"

namespace llmx {
namespace {

constexpr int kFormatVersion = 3;

OrderedJson describe_place_in_deck(const std::string& path, int slide, int cues) {
  return {{"path", path}, {"scene", slide + 1}, {"clicks", cues}};
}

FileRequest read_place_in_deck(const Fields& fields) {
  FileRequest request{FileRequest::Kind::open, fields.text("path"), fields.integer("scene", 1, kLargestInt) - 1,
                      fields.integer("clicks", 0, kLargestInt)};
  // The encoding holds only for the very file for which it was chosen.
  if (fields.has("encoding") && checksum_of(request.path) == fields.text("checksum"))
    request.encoding = fields.text("encoding");
  return request;
}

void describe_decks(const AppState& state, OrderedJson& json) {
  const OpenDeck& deck = state.deck;
  const FileRequest& published = state.window.files.published_place;
  if (deck.is_published && !deck.current->source.empty()) {
    json["published_deck"] = describe_place_in_deck(deck.current->source, deck.slide, deck.cues);
  } else if (!published.path.empty()) {
    json["published_deck"] = describe_place_in_deck(published.path, published.slide, published.cues);
  }
  if (deck.is_published || deck.kept_in.empty()) return;
  json["deck"] = describe_place_in_deck(deck.kept_in, deck.slide, deck.cues);
  if (deck.current && !deck.current->encoding.empty())
    json["deck"].update({{"encoding", deck.current->encoding}, {"checksum", deck.current->checksum}});
}

OrderedJson describe(const AppState& state) {
  // What a stop or a question has set up is not kept.
  const Inputs inputs =
      state.scene.stop() ? state.guide.own_inputs.value_or(state.scene.inputs) : without_tryout(state);
  const Moment moment = state.scene.stop() && state.guide.own_inputs ? state.guide.own_moment : state.scene.moment;
  const std::string& source = inputs.model.source;
  OrderedJson json = {
      {"format_version", kFormatVersion},
      {"speed", state.settings.speed},
      {"reduced_motion", state.settings.reduced_motion},
      {"theme", name_of(state.settings.palette, kPaletteNames)},
      {"text_size", json_number(state.settings.text_size)},
      {"monitor", state.settings.monitor},
      {"own_file_dialog", state.settings.own_file_dialog},
      {"recent", state.window.files.recent},
      {"step", moment.step},
      {"beat_id", moment.beat},
      {"model", inputs.model.is_pretrained() && is_folder(source) ? absolute_path(source).string() : source},
      {"sandbox", describe_recipe(inputs.model.recipe)},
      {"bos", inputs.input.bos},
      {"layer", inputs.layer},
      {"head", inputs.head},
      {"damp", OrderedJson::array()},
      {"switches", describe_switches(inputs.interventions.switches)}};
  if (inputs.input.origin != TextOrigin::opening && !inputs.input.ids) json["text"] = inputs.input.text;
  if (json.contains("text") && !inputs.input.decoder_ids.empty()) json["decoder_ids"] = inputs.input.decoder_ids;
  if (json.contains("text") && inputs.input.chat) json["chat"] = describe_conversation(*inputs.input.chat);
  if (inputs.stack != Stack::main) json["chosen"] = inputs.chosen().name();
  if (const MapView* map = open_map(state))
    json["map"] = describe_map({.camera = map->camera, .shows_other = map->shows_other});
  if (!inputs.model.edits.empty()) json["weights"] = describe_edits(inputs.model.edits);
  if (const std::vector<Page>& stops = state.lesson->stops(); state.scene.stop() || !state.guide.seen.empty()) {
    json["path"] = {{"stop", stops.at(state.guide.stop).id},
                    {"seen", mapped(state.guide.seen, [&](int index) { return stops.at(index).id; })},
                    {"open", state.scene.stop() != nullptr},
                    {"answers", state.guide.answers},
                    {"given_up", state.guide.given_up}};
    if (state.guide.filled) json["path"]["filled"] = describe_edits(*state.guide.filled);
  }
  if (!state.settings.language.empty()) json["language"] = state.settings.language;
  if (!state.settings.site.empty()) json["site"] = state.settings.site;
  json["own_text"] = state.window.own_text;
  for (const auto& [head, gain] : inputs.interventions.gains())
    json["damp"].push_back(fmt::format("{}={}", head.name(), gain));
  if (!inputs.interventions.edits.empty() && json.contains("text"))
    json["edits"] = describe_site_edits(inputs.interventions.edits);
  json["own_weights"] = describe_edits(state.window.own_weights);
  if (inputs.prompts == state.window.typed_prompts.prompts && !state.window.files.prompts_kept_in.empty())
    json["prompts"] = state.window.files.prompts_kept_in;
  describe_decks(state, json);
  return json;
}

/// Version 1 may name its beat by number alone, and has only the edited weights that were on screen.
void migrate_session(Json& json, const std::string& source) {
  const Fields fields(json, source);
  if (fields.integer("format_version", 1, kLargestInt) > 1) return;
  if (!fields.has("beat_id")) {
    const std::vector<std::string_view> numbered = numbered_beats(fields.integer("step", kFirstStep, kLastStep));
    json["beat_id"] = numbered[std::min<Index>(fields.integer("beat", 0, kLargestInt), std::ssize(numbered) - 1)];
  }
  if (fields.has("weights")) json["own_weights"] = Json(fields.get("weights"));
}

void reopen_prompts(const fs::path& draft, AppState& state) {
  if (!is_file(draft)) return;
  try {
    lab_actions::keep_typed(state, read_prompt_draft(draft));
    state.scene.inputs.prompts = state.window.typed_prompts.prompts;
    state.window.files.prompts_kept_in = draft.string();
  } catch (const Error& error) {
    state.window.notice = {error.what(), true};  // the rest of the place is still good
  }
}

void read_place(const Fields& fields, AppState& state) {
  const int step = fields.integer("step", kFirstStep, kLastStep);
  guide::leave(state);
  state.scene.moment = state.lesson->find(fields.text("beat_id")).value_or(state.lesson->end_of(step, 0));
  actions::adopt_recipe(state, read_recipe(fields.object("sandbox")));
  actions::change_model(state, fields.text("model"), fields.text("model") == kSandboxSource);

  if (state.scene.inputs.model.is_worked()) state.scene.inputs.model.edits = read_edits(fields, "weights");
  state.scene.inputs.input.bos = fields.flag("bos");
  if (fields.has("text"))
    actions::set_text(state, fields.text("text"),
                      fields.text("text") == fields.text("own_text") ? TextOrigin::user : TextOrigin::listed);
  actions::select(state, {fields.integer("layer", 0, kLargestInt), fields.integer("head", 0, kLargestInt)});
  state.scene.inputs.input.chat = read_chat(fields);
  state.scene.view.shows_reply = fields.has("chat");
  if (fields.has("chosen")) actions::select(state, read_head(fields, "chosen", fields.get("chosen")));
  if (fields.has("decoder_ids")) state.scene.inputs.input.decoder_ids = fields.integers("decoder_ids", 0, kLargestInt);
  for (const Json& item : fields.array("damp")) {
    const auto [head, gain] = parse_damping(item.is_string() ? item.get<std::string>() : item.dump());
    state.scene.inputs.interventions.set_gain(head, gain);
  }
  state.scene.inputs.interventions.edits = read_site_edits(fields, "edits");
  state.scene.inputs.interventions.switches = read_switches(fields.object("switches"));
  if (fields.has("prompts")) reopen_prompts(fields.text("prompts"), state);
  navigate(state, fields.has("map") ? Screen(read_map(fields.object("map"))) : Place::steps);
  if (fields.has("path") && fields.object("path").flag("open")) guide::resume(state);
  if (fields.has("deck")) request_file(state, read_place_in_deck(fields.object("deck")));
}

/// What the user has made stays, wherever the window starts.
void read_own_work(const Fields& fields, AppState& state) {
  if (state.window.own_text.empty()) state.window.own_text = fields.text("own_text");
  state.window.own_weights = read_edits(fields, "own_weights");
  if (fields.has("published_deck"))
    state.window.files.published_place = read_place_in_deck(fields.object("published_deck"));
}

std::string_view stop_on_topic(std::string_view id) {
  const auto former = std::ranges::find(kFormerStops, id, &FormerStop::id);
  return former == kFormerStops.end() ? id : former->nearest_stop;
}

void read_progress(const Fields& path, AppState& state) {
  const auto index_of = [&](const char* key) {
    return state.lesson->find_stop(stop_on_topic(path.text(key))).value_or(StopId()).index;
  };
  if (state.guide.stop == guide::kFirstScreen) state.guide.stop = index_of("stop");
  if (path.has("filled")) state.guide.filled = read_edits(path, "filled");
  for (const Page& stop : state.lesson->stops()) {
    const std::string id(stop.id);
    if (path.has("answers") && path.object("answers").has(id.c_str()))
      state.guide.answers[id] = path.object("answers").real(id.c_str(), -FLT_MAX, FLT_MAX);
  }
  for (const std::string& id : path.has("given_up") ? path.texts("given_up") : std::vector<std::string>())
    state.guide.given_up.insert(id);
  for (const std::string& id : path.has("seen") ? path.texts("seen") : std::vector<std::string>()) {
    if (const auto stop = state.lesson->find_stop(id)) state.guide.seen.insert(stop->index);
  }
  // Version 2 had one course, and kept only how far the learner had come.
  for (int index = path.has("furthest") ? index_of("furthest") : 0; index > 0; --index) state.guide.seen.insert(index);
}

void read_settings(const Fields& fields, AppState& state) {
  Settings& settings = state.settings;
  settings.speed = fields.real("speed", 0.1, 10);
  settings.reduced_motion = fields.flag("reduced_motion");
  fields.choose("theme", kPaletteNames, settings.palette);
  settings.text_size = fields.real("text_size", 0.5, 2, 1);
  settings.monitor = fields.text("monitor", "");
  settings.own_file_dialog = fields.flag("own_file_dialog", false);
  settings.site = fields.text("site", "");
  if (contains(kLanguages, fields.text("language", ""))) settings.language = fields.text("language");
  if (!fields.has("recent")) return;
  std::vector<std::string>& recent = state.window.files.recent;
  for (const Json& path : fields.array("recent")) {
    if (path.is_string() && recent.size() < kMostRecentFiles && !contains(recent, path.get<std::string>()))
      recent.push_back(path);
  }
}

}  // namespace

void SavedSession::restore(AppState& state, bool place) {
  if (!is_file(path_)) return;
  try {
    Json json = read_json_file(path_);
    const Fields fields(json, path_.string());
    if (fields.integer("format_version", 1, kLargestInt) > kFormatVersion) {
      writable_ = false;
      state.notify("messages.newer_llm_explorer", {{"path", path_.string()}});
      return;
    }
    migrate_session(json, path_.string());
    AppState restored = state;
    read_settings(fields, restored);
    if (fields.has("path")) read_progress(fields.object("path"), restored);
    read_own_work(fields, restored);
    AppState elsewhere;
    elsewhere.lesson = state.lesson;
    read_place(fields, place ? restored : elsewhere);
    if (!place) restored.window.left_off = elsewhere.guide.own_inputs.value_or(elsewhere.scene.inputs);
    state = std::move(restored);
  } catch (const Error& error) {
    std::error_code ignored;
    fs::rename(path_, path_.string() + ".damaged", ignored);
    state.notify("messages.your_place_could", {{"error", error.what()}});
  }
}

std::string SavedSession::keep(const AppState& state) {
  if (!writable_) return state.words().plain("messages.newer_llm_explorer_wrote");
  const std::string text = readable_json(describe(state));
  if (std::exchange(kept_, text) == text) return error_;
  try {
    make_folders(path_.parent_path());
    write_atomically(path_, text, Durability::process);
    error_.clear();
  } catch (const Error& error) {
    error_ = error.what();
  }
  return error_;
}

}  // namespace llmx
