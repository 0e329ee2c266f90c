#include "app/formats/scene_link.hpp"

#include "app/drawing/html.hpp"
#include "app/formats/capture.hpp"
#include "app/formats/scene_file.hpp"
#include "app/formats/scene_json.hpp"
#include "app/measurements/preload_list.hpp"
#include "app/state/deck_editing.hpp"
#include "app/state/guide.hpp"
#include "app/state/presenting.hpp"
#include "core/base/error.hpp"
#include "core/base/http.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

constexpr int kLinkVersion = 1;
constexpr const char* kTheLink = "The link";
/// A larger sandbox takes seconds to make, even untrained.
constexpr std::int64_t kMostUnaskedParameters = 5'000'000;

/// Such a value stands as it is, and every other as JSON.
bool is_plain_text(const std::string& key, const std::string& value) {
  if (key == "beat") return value.find_first_not_of("0123456789") != std::string::npos;
  return key == "text" || key == "text_origin" || key == "head" || key == "stop" || key == "caption" || key == "quiz";
}

/// Not a folder of the computer that opens the link.
bool can_be_linked(const ModelChoice& model) {
  return model.is_sandbox() || model.is_worked() || (is_hub_id(model.source) && !is_folder(model.source));
}

Json read_fields(std::string_view fragment) {
  Json json = {{"text_origin", "user"}};  // so that no example takes its place
  for (std::size_t start = 0, end = 0; start < fragment.size(); start = end + 1) {
    end = std::min(fragment.size(), fragment.find('&', start));
    const std::string_view field = fragment.substr(start, end - start);
    const std::string key(field.substr(0, field.find('=')));
    const std::string value = percent_decoded(field.substr(std::min(field.size(), key.size() + 1)));
    if (!utf8::is_valid(key) || !utf8::is_valid(value))
      throw Error("The link is damaged: it is not UTF-8. Ask for it again.");
    json[key] = is_plain_text(key, value) ? Json(value) : parse_json(value, fmt::format("The link's \"{:.40}\"", key));
  }
  return json;
}

/// A link's question is a slide whose next click reveals the answer. Takes its fields out of `json`.
Slide take_question(Json& json) {
  constexpr std::array<std::string_view, 2> kLinkQuizzes = {"none", "ask"};
  const Fields fields(json, kTheLink);
  Slide slide;
  slide.caption = fields.text("caption", "");
  slide.hides_prediction = fields.flag("hide_prediction", false);
  if (fields.choice("quiz", kLinkQuizzes, 0) == 1)
    slide.script.push_back({.quiz = Quiz::asked, .caption = slide.caption});
  if (slide.hides_prediction || !slide.script.empty()) slide.script.push_back({.quiz = Quiz::revealed});
  for (const char* key : {"caption", "hide_prediction", "quiz"}) json.erase(key);
  return slide;
}

void publish(AppState& state, SceneFile file, int slide, int cues) {
  file.deck.slides = slides_for_students(std::move(file.deck.slides));
  file.is_draft = false;
  adopt(state, file, slide, cues);
  presenting::start(state);
  state.deck.is_published = state.presentation.is_windowed = true;
  state.deck.shows_panel = false;
}

/// Empty if nothing.
std::string long_work_in(const SceneFile& file, const AppState& state) {
  const ModelBundle none;
  const ModelBundle at_hand = (file.deck.carried ? *file.deck.carried : none).followed_by(state.work.shipped.get());
  const PreloadList list = PreloadList::of(file.deck.slides, *state.lesson);
  const auto is_absent = [&](const auto& kind) { return !at_hand.comparison_for(kind.first, kind.second); };
  if (std::ranges::any_of(list.comparisons, is_absent)) return state.words().plain("messages.compares_models_must");

  // A single scene's sandbox trains by itself only if that is quick. A deck's all train as it opens.
  const auto needs_training = [&](const ModelChoice& model) { return model.is_sandbox() && !at_hand.model_for(model); };
  if (file.is_deck && std::ranges::any_of(list.models, needs_training))
    return state.words().plain("messages.shows_models_must");
  for (const Slide& slide : file.deck.slides) {
    const ModelChoice& model = slide.scene.inputs.model;
    const std::int64_t parameters = count_parameters(model.recipe.config(0));
    if (model.is_sandbox() && parameters > kMostUnaskedParameters)
      return state.words().plain("messages.shows_sandbox_million", {{"count", parameters / 1'000'000}});
  }
  return "";
}

}  // namespace

std::string site_address(const std::string& typed) {
  std::string site = trimmed(typed.substr(0, typed.find_first_of("?#")));
  const std::size_t host = site.starts_with("https://") ? 8 : (site.starts_with("http://") ? 7 : site.size());
  if (site.size() <= host || site.size() > 500 || site.find_first_of(" \t\r\n") != std::string::npos) {
    throw Error("\"{:.80}\" is not a site's address. Copy it from the browser, with https:// at its start.", typed);
  }
  return site.ends_with('/') || site.ends_with(".html") ? site : site + '/';
}

std::string link_to(Scene scene, const Presentation& room, const std::string& site) {
  if (scene.inputs.model.is_sandbox() && scene.inputs.model.recipe.task.is_own())
    throw Error(
        "A link cannot hold a sandbox that has learned from your own text. Save the scene as a file, which carries the "
        "model.");
  if (!can_be_linked(scene.inputs.model)) {
    throw Error(
        "A link cannot lead to a folder on this computer. Put the folder in models/ beside the site, open it "
        "there by its name, and copy the link there.");
  }
  scene.lab.shown.clear();
  scene.lab.compared = nullptr;
  scene.lab.scan = nullptr;
  scene.lab.pinned = nullptr;
  scene.lab.shows_difference = false;
  scene.answers.clear();  // whoever follows the link is asked afresh
  OrderedJson json = describe_scene(scene, {});
  if (room.opens_hidden) json["hide_prediction"] = true;
  if (room.quiz == Quiz::asked) json["quiz"] = "ask";
  if (room.hides_results() && !room.caption.empty()) json["caption"] = room.caption;
  OrderedJson& model = json["model"];
  if (scene.inputs.model.recipe == sandbox::Recipe() || !scene.inputs.model.is_sandbox()) model.erase("sandbox");
  const OrderedJson usual = {{"model", {{"source", kSandboxSource}}},
                             {"bos", true},
                             {"text_origin", "user"},
                             {"gains", OrderedJson::object()}};

  std::string fragment;
  for (const auto& [key, value] : json.items()) {
    if (usual.contains(key) && usual[key] == value) continue;
    const std::string text = value.is_string() ? value.get<std::string>() : compact_json(value);
    fragment += fmt::format("{}={}&", key, percent_encoded(utf8::escape_stray_bytes(text)));
  }
  // The version stands last, so that a link which was cut short is noticed.
  fragment += fmt::format("v={}", kLinkVersion);
  if (fragment.size() > kLongestFragment) {
    throw Error(
        "This scene needs a link of {} characters, and the limit is {}. Shorten its text or its prompts, or save "
        "it as a file.",
        fragment.size(), kLongestFragment);
  }
  return site + '#' + fragment;
}

std::string link_to(const AppState& state, const Results& results, const std::string& site, bool as_frame) {
  std::string query = as_frame ? "?embed" : "";
  if (!state.settings.language.empty()) query += (as_frame ? "&language=" : "?language=") + state.settings.language;
  std::string link = link_to(capture(state, results), state.presentation, site_address(site) + query);
  if (!as_frame) return link;
  return fmt::format(R"(<iframe{} title="LLM Explorer" width="100%" height="720" loading="lazy" allow="{}"></iframe>)",
                     html_attribute("src", link), "fullscreen; clipboard-write; cross-origin-isolated");
}

void require_scene_to_link(const AppState& state) {
  if (!state.scene.shows_slide()) return;
  throw Error(
      "Scene {} of the deck is a slide without a model, which a link cannot hold. Choose another scene, or "
      "publish a copy of the deck for students.",
      state.deck.slide + 1);
}

SceneFile read_link(std::string_view fragment, const Lesson& lesson) {
  if (fragment.size() > kLongestFragment)
    throw Error("The link is longer than the limit of {} characters. Ask for the scene as a file.", kLongestFragment);
  const std::size_t last = fragment.rfind("&v=");
  const std::string_view version = last == std::string_view::npos ? "" : fragment.substr(last + 3);
  if (version.empty() || version.find_first_not_of("0123456789") != std::string_view::npos)
    throw Error("The link is not whole: it should end in &v={}. Copy all of it, or ask for it again.", kLinkVersion);
  if (version != std::to_string(kLinkVersion))
    throw Error("A newer LLM Explorer made this link. Close this site's tabs and open it again, to get the newest.");

  Json json = read_fields(fragment.substr(0, last));
  Slide slide = take_question(json);
  Scene& scene = slide.scene = read_scene(Fields(json, kTheLink), {}, lesson);
  if (!scene.lab.shown.empty() || scene.lab.compared || scene.lab.scan || scene.lab.pinned)
    throw Error("The link holds results of the Lab, which only a file may. Ask for the scene as a file.");
  scene.lab.acts = false;  // acting on a head trains, so it waits for its button
  ModelChoice& model = scene.inputs.model;
  if (!can_be_linked(model)) throw Error("The link names \"{:.80}\", which is not a model's id.", model.source);
  if (model.training == Training::requested) model.training = Training::automatic;
  const bool asks = !slide.script.empty();
  return {.is_deck = asks, .deck = Deck{.title = asks ? "A question" : "", .slides = {std::move(slide)}}};
}

void adopt_from_link(AppState& state, const SceneFile& file) {
  // A site's deck goes on where its reader left off, and a link's question opens on the click before its answer.
  const FileRequest& left_off = state.window.files.published_place;
  const bool is_link = file.deck.source.empty() && file.deck.slides.size() == 1 && !file.is_draft;
  const bool returns = !is_link && left_off.path == file.deck.source;
  const int slide = returns ? left_off.slide : 0;
  const int cues =
      is_link ? static_cast<int>(file.deck.slides.front().script.size()) - 1 : (returns ? left_off.cues : 0);
  const auto open = [=](AppState& edited) {
    edited.window.files.close_dialogs();
    if (file.is_deck) return decks::leave_safely(edited, [=](AppState& left) { publish(left, file, slide, cues); });
    if (edited.deck.is_published) decks::close(edited);
    // The path goes on from a stop that a link leads to.
    if (const StopId* stop = file.deck.slides.front().scene.stop()) guide::go_to(edited, stop->index);
    adopt(edited, file);
  };
  const std::string work = long_work_in(file, state);
  if (work.empty()) return open(state);
  state.ask("messages.open_this_link", state.words().plain("messages.can_keep_computer", {{"work", work}}),
            {{"open", "messages.open_it", open}});
}

}  // namespace llmx
