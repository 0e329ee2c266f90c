#include "app/formats/scene_file.hpp"

#include "app/formats/scene_json.hpp"
#include "app/measurements/preload_list.hpp"
#include "app/state/deck_editing.hpp"
#include "app/state/presenting.hpp"
#include "core/base/base64.hpp"
#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/base/platform.hpp"
#include "core/base/text_file.hpp"

namespace llmx {

std::string_view deck_file(std::string_view name);  // made by the build

namespace {

constexpr int kSceneFormatVersion = 3;
constexpr const char* kSceneFormat = "llm-explorer-scene";
constexpr const char* kDeckFormat = "llm-explorer-deck";

fs::path folder_of(const fs::path& path) { return absolute_path(path).parent_path(); }

/// A scene that names a head which its sandbox lacks is refused now, and not in front of the room.
void check_heads(const Slide& slide, const std::string& source) {
  if (!slide.scene.inputs.model.is_sandbox()) return;
  const Config config = slide.scene.inputs.model.recipe.config(0);
  try {
    slide.scene.inputs.interventions.check(config);
    for (const Cue& cue : slide.script) {
      Interventions scripted;
      scripted.switches = cue.switches.value_or(Switches());
      scripted.edits = cue.edits.value_or(std::vector<Edit>());
      for (const auto& [head, gain] : cue.gains.value_or(Gains())) scripted.set_gain(head, gain);
      if (cue.head) scripted.set_gain(cue.head.value_or(HeadId()), 0);
      scripted.check(config);
    }
  } catch (const Error& error) {
    throw Error("{}: {}", source, error.what());
  }
}

/// A deck that is typed may name a picture's file, which saving then takes in.
std::shared_ptr<const PictureFile> read_own_picture(const Fields& fields, const fs::path& folder) {
  fields.allow_only({"name", "data"});
  const std::string name = fields.text("name");
  if (!fields.has("data")) return read_picture(folder / name);
  const std::string source = fmt::format("{} ({:.100})", fields.source(), name);
  std::optional<std::string> bytes = from_base64(fields.text("data"));
  if (!bytes) throw Error("{} is damaged. Copy the deck again, or delete that scene.", source);
  return decode_picture(name, std::move(*bytes), source);
}

Slide read_plain_slide(const Fields& owner, const fs::path& folder) {
  owner.allow_only({"title", "notes", "slide"});
  const Fields fields = owner.object("slide");
  fields.allow_only({"kind", "text", "picture"});
  PlainSlide plain{static_cast<PlainSlide::Kind>(fields.choice("kind", PlainSlide::kKindNames)),
                   fields.text("text", "")};
  if (plain.kind == PlainSlide::Kind::picture) {
    plain.picture = read_own_picture(fields.object("picture"), folder);
  } else if (fields.has("picture")) {
    fields.reject("kind", "picture, since the slide has one");
  }
  Slide slide{.plain = std::move(plain)};
  slide.title = owner.text("title", "");
  slide.notes = owner.text("notes", "");
  return slide;
}

OrderedJson describe_plain_slide(const PlainSlide& plain) {
  OrderedJson json = {{"kind", name_of(plain.kind, PlainSlide::kKindNames)}, {"text", plain.text}};
  if (plain.picture) json["picture"] = {{"name", plain.picture->name}, {"data", to_base64(plain.picture->bytes)}};
  return json;
}

Slide read_slide(const Fields& fields, const fs::path& folder, const Lesson& lesson) {
  if (fields.has("slide")) return read_plain_slide(fields, folder);
  Slide slide{fields.text("title", ""),
              fields.text("notes", ""),
              fields.text("caption", ""),
              read_scene(fields.object("scene"), folder, lesson),
              {}};
  for (const Fields& cue : fields.any_objects("clicks", "click", kMostCues))
    slide.script.push_back(read_cue(cue, lesson));
  slide.hides_prediction = fields.flag("hide_prediction", false);
  slide.is_optional = fields.flag("optional", false);
  slide.choices = read_choices(fields);
  check_heads(slide, fields.source());
  return slide;
}

OrderedJson describe_slide(const Slide& slide, const fs::path& folder) {
  OrderedJson json = {{"title", slide.title}, {"notes", slide.notes}};
  if (slide.plain) {
    json["slide"] = describe_plain_slide(*slide.plain);
    return json;
  }
  if (slide.is_optional) json["optional"] = true;
  if (slide.hides_prediction) json["hide_prediction"] = true;
  if (!slide.caption.empty()) json["caption"] = slide.caption;
  describe_choices(slide.choices, json);
  json["scene"] = describe_scene(slide.scene, folder);
  for (const Cue& cue : slide.script) json["clicks"].push_back(describe_cue(cue));
  return json;
}

SceneFile read_contents(const Json& json, const std::string& source, const fs::path& folder, const Lesson& lesson) {
  const Fields fields(json, source);
  SceneFile file;
  file.is_deck = fields.has("format") && fields.get("format") == kDeckFormat;
  if (!file.is_deck && (!fields.has("format") || fields.get("format") != kSceneFormat)) {
    throw Error("{} is neither a scene nor a deck of LLM Explorer. Check that it is the right file.", source);
  }
  check_format(fields, file.is_deck ? kDeckFormat : kSceneFormat, kSceneFormatVersion);
  if (file.is_deck) {
    fields.allow_only({"format", "format_version", "title", "draft_of", "draft_base", "scenes", "carried"});
    file.is_draft = fields.has("draft_of");
    file.deck = {fields.text("title", ""), {}, fields.text("draft_of", "")};
    file.deck.checksum = fields.text("draft_base", "");
    for (const Fields& slide : fields.objects("scenes", "scene", kMostSlides)) {
      slide.allow_only(
          {"title", "notes", "caption", "scene", "clicks", "slide", "hide_prediction", "optional", "choices", "right"});
      file.deck.slides.push_back(read_slide(slide, folder, lesson));
      if (slide.has("slide")) check_pictures(file.deck.slides, slide.source());
    }
  } else {
    fields.allow_only({"format", "format_version", "scene", "carried"});
    file.deck.slides = {read_slide(fields, folder, lesson)};
  }
  if (fields.has("carried")) file.deck.carried = share(read_bundle(fields.object("carried"), folder));
  return file;
}

void write_file(const fs::path& path, OrderedJson json, const ModelBundle& bundle) {
  const OrderedJson carried = describe_bundle(bundle, folder_of(path));
  if (!carried["models"].empty() || !carried["comparisons"].empty() || bundle.extremes) json["carried"] = carried;
  const std::string text = readable_json(json);
  if (text.size() > kJsonFileLimit) {
    throw Error(
        "With its sandbox models and pictures, {} would pass the limit of {} MiB. Show the largest model untrained.",
        path.string(), kJsonFileLimit >> 20U);
  }
  write_atomically(path, text);
}

}  // namespace

std::string checksum_of(const fs::path& path) {
  if (!is_file(path)) return "";
  const File file(path, File::Mode::read);
  return file.size() > kJsonFileLimit ? "too large to be a deck" : sha256(file, {});
}

SceneFile read_scene_file(const std::string& source, const Lesson& lesson, const std::string& encoding) {
  if (is_file(source) || deck_file(source + ".json").empty()) {
    const std::string checksum = checksum_of(source);
    const std::string text = read_text(source, {kJsonFileLimit, encoding, "JSON"});
    SceneFile file = read_contents(parse_json(text, source), source, folder_of(source), lesson);
    const std::string whole = absolute_path(source).string();
    if (file.is_draft) {
      file.deck.draft_name = fs::path(source).filename().string();
      // A draft from version 0.1 does not name its base, which is then the file, unless that is newer.
      if (file.deck.checksum.empty() && write_time(file.deck.path) <= write_time(source))
        file.deck.checksum = checksum_of(file.deck.path);
    } else {
      file.deck.path = whole;
      file.deck.checksum = checksum;
      file.deck.encoding = encoding;
    }
    file.deck.source = file.deck.path;
    return file;
  }
  // The shipped decks share their models.
  Json json = parse_json(deck_file(source + ".json"), source);
  json["carried"] = parse_json(deck_file("carried.json"), source);
  SceneFile file = read_contents(json, source, {}, lesson);
  file.deck.source = source;
  return file;
}

ModelBundle read_shipped_models() {
  const Json json = parse_json(deck_file("carried.json"), "The shipped models");
  return read_bundle(Fields(json, "The shipped models"), {});
}

void write_scene(const fs::path& path, const Scene& scene, const ModelBundle* bundle, const Lesson& lesson) {
  ModelBundle shown;
  const PreloadList list = PreloadList::of({{.scene = scene}}, lesson);
  for (const ModelChoice& choice : list.models) {
    if (ModelPtr model = bundle != nullptr ? bundle->model_for(choice) : nullptr)
      shown.models.push_back(std::move(model));
  }
  for (const auto& [kind, recipe] : list.comparisons) {
    if (auto comparison = bundle != nullptr ? bundle->comparison_for(kind, recipe) : nullptr)
      shown.comparisons.push_back(std::move(comparison));
  }
  if (list.has_extremes && bundle != nullptr) shown.extremes = bundle->extremes;
  write_file(path,
             {{"format", kSceneFormat},
              {"format_version", kSceneFormatVersion},
              {"scene", describe_scene(scene, folder_of(path))}},
             shown);
}

void write_deck(const fs::path& path, const Deck& deck, const ModelBundle& bundle, bool as_draft) {
  OrderedJson json = {{"format", kDeckFormat}, {"format_version", kSceneFormatVersion}, {"title", deck.title}};
  if (as_draft) json.update({{"draft_of", deck.path}, {"draft_base", deck.checksum}});
  json["scenes"] = OrderedJson::array();
  for (const Slide& slide : deck.slides) json["scenes"].push_back(describe_slide(slide, folder_of(path)));
  write_file(path, std::move(json), bundle);
}

void adopt(AppState& state, const SceneFile& file, int slide, int cues) {
  if (!file.is_deck) {
    presenting::show(state, file.deck.slides.front().scene);
    if (file.deck.carried) state.work.bundle = share(file.deck.carried->followed_by(state.work.bundle.get()));
    return;
  }
  state.window.notice.reset();
  decks::close(state);
  const std::optional<Notice> farewell = state.window.notice;
  use_bundle(state, file.deck.carried);
  state.deck.current = share(file.deck);
  if (!file.is_draft) state.deck.saved = state.deck.current;
  state.window.files.deck_checksums[file.deck.path] = file.deck.checksum;
  state.deck.shows_panel = true;
  presenting::go_to(state, slide, cues);
  state.window.notice = farewell;
}

}  // namespace llmx
