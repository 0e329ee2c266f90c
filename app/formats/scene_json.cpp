#include "app/formats/scene_json.hpp"

#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/families/worked_model.hpp"

namespace llmx {
namespace {

constexpr std::array<std::string_view, 4> kOrigins = {"opening", "measured", "listed", "user"};
constexpr std::array<std::string_view, 3> kQuizNames = {"none", "ask", "reveal"};

void describe_moment(const Moment& moment, OrderedJson& json) {
  json["step"] = moment.step;
  json["beat"] = moment.beat;
  if (moment != moment.beat_end()) json["progress"] = json_number(moment.progress);
}

Moment read_moment(const Fields& fields, const Lesson& lesson) {
  const auto progress = fields.real("progress", 0, 1, 1);
  if (!fields.has("beat") || !fields.get("beat").is_string()) {
    const std::vector<std::string_view> ids = numbered_beats(fields.integer("step", kFirstStep, kLastStep));
    return lesson.within(lesson.end_of(ids[fields.integer("beat", 1, static_cast<int>(ids.size()), 1) - 1]), progress);
  }
  const auto step = fields.has("step") ? std::optional(fields.integer("step", kFirstStep, kLastStep)) : std::nullopt;
  return naming_errors(fields.source(),
                       [&] { return lesson.within(parse_beat(lesson, step, fields.text("beat")), progress); });
}

void describe_input(const Input& input, OrderedJson& json) {
  json["text"] = input.text;
  if (input.ids) json["ids"] = *input.ids;
  if (!input.decoder_ids.empty()) json["decoder_ids"] = input.decoder_ids;
  if (input.chat) json["chat"] = describe_conversation(*input.chat);
  json["bos"] = input.bos;
  json["text_origin"] = kOrigins.at(static_cast<std::size_t>(input.origin));
}

Input read_input(const Fields& fields) {
  Input input{fields.text("text"), std::nullopt, fields.flag("bos", true),
              static_cast<TextOrigin>(fields.choice("text_origin", kOrigins, 2))};
  if (fields.has("ids")) input.ids = fields.integers("ids", 0, kLargestInt);
  if (fields.has("decoder_ids")) input.decoder_ids = fields.integers("decoder_ids", 0, kLargestInt);
  input.chat = read_chat(fields);
  return input;
}

OrderedJson describe_model(const ModelChoice& model, const fs::path& folder) {
  OrderedJson json = {{"source", portable_source(model.source, folder)}};
  if (!model.revision.empty()) json["revision"] = model.revision;
  if (model.is_sandbox() || model.recipe != sandbox::Recipe()) json["sandbox"] = describe_recipe(model.recipe);
  if (model.training == Training::never) json["trained"] = false;
  if (!model.edits.empty()) json["weights"] = describe_edits(model.edits);
  if (!model.d_k_follows) json["d_k_follows"] = false;
  return json;
}

ModelChoice read_model(const Fields& fields, const fs::path& folder) {
  fields.allow_only({"source", "revision", "sandbox", "trained", "d_k_follows", "weights"});
  ModelChoice model{resolve_source(fields.text("source", kSandboxSource), folder), fields.text("revision", "")};
  if (!model.revision.empty() && !is_hex(model.revision, 40))
    fields.reject("revision", "a commit's 40 hexadecimal digits");
  if (fields.has("sandbox")) model.recipe = read_recipe(fields.object("sandbox"));
  model.edits = read_edits(fields, "weights");
  if (!model.edits.empty() && !model.is_worked())
    fields.reject("weights", "left out, since only the worked model can be edited");
  model.d_k_follows = fields.flag("d_k_follows", true) &&
                      model.recipe.d_k == sandbox::default_d_k(model.recipe.heads, model.recipe.d_model);
  model.training = fields.flag("trained", true) ? Training::requested : Training::never;
  return model;
}

OrderedJson describe_answer(int step, const Answer& answer) {
  OrderedJson json = {{"step", step}, {"choice", answer.choice + 1}, {"heads", describe_heads(answer.heads)}};
  describe_input(answer.input, json);
  return json;
}

std::pair<int, Answer> read_answer(const Fields& fields) {
  fields.allow_only({"step", "choice", "heads", "text", "ids", "decoder_ids", "bos", "text_origin", "chat"});
  return {fields.integer("step", 1, kLastStep),
          {fields.integer("choice", 1, 2) - 1, read_input(fields), read_heads(fields, "heads")}};
}

Compare read_compare(const Fields& fields) {
  fields.allow_only({"contest", "seed", "time"});
  return {static_cast<sandbox::ComparisonKind>(fields.choice("contest", sandbox::kComparisonNames)),
          fields.integer("seed", 0, sandbox::kComparisonSeeds - 1, 0), fields.real("time", 0, 1, 1)};
}

}  // namespace

std::optional<Conversation> read_chat(const Fields& fields) {
  if (!fields.has("chat")) return std::nullopt;
  return naming_errors(fields.source(), [&] { return read_conversation(fields.get("chat")); });
}

bool names_a_folder(const std::string& source) {
  return source != kSandboxSource && source != worked::kSource && (!is_hub_id(source) || is_folder(source));
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

std::string portable_source(const std::string& source, const fs::path& folder) {
  if (!names_a_folder(source) || source.starts_with('~')) return source;
  const fs::path whole = absolute_path(source);
  const fs::path home = expand_home("~");
  std::string relative = whole.lexically_relative(folder).generic_string();
  if (lies_in(whole, folder)) return "./" + relative;
  // A way through the home folder would name the user.
  if (lies_in(whole, home) && !lies_in(folder, home)) return "~/" + whole.lexically_relative(home).generic_string();
  const fs::path below_root = whole.relative_path();
  const bool share_a_folder = !below_root.empty() && lies_in(folder, whole.root_path() / *below_root.begin());
  return share_a_folder ? relative : whole.string();
}

std::string resolve_source(const std::string& source, const fs::path& folder) {
  return source.starts_with("./") || source.starts_with("../") ? (folder / source).lexically_normal().string() : source;
}

OrderedJson describe_scene(const Scene& scene, const fs::path& folder) {
  OrderedJson json = {{"model", describe_model(scene.inputs.model, folder)}};
  describe_input(scene.inputs.input, json);
  describe_moment(scene.moment, json);
  json["head"] = scene.inputs.chosen().name();
  if (scene.inputs.token) json["token"] = *scene.inputs.token;
  json["gains"] = describe_gains(scene.inputs.interventions.gains());
  if (!scene.inputs.interventions.edits.empty()) json["edits"] = describe_site_edits(scene.inputs.interventions.edits);
  if (scene.inputs.interventions.switches != Switches())
    json["switches"] = describe_switches(scene.inputs.interventions.switches);
  if (const OrderedJson view = describe_view(scene.view); !view.empty()) json["view"] = view;
  if (const Compare* compare = scene.compare()) {
    json["compare"] = {{"contest", name_of(compare->kind, sandbox::kComparisonNames)},
                       {"seed", compare->seed},
                       {"time", json_number(compare->time)}};
  }
  for (const auto& [step, answer] : scene.answers) json["answers"].push_back(describe_answer(step, answer));
  if (scene.group_input) json["deciding_heads"] = true;
  if (scene.shows_map()) json["map"] = describe_map(*scene.map());
  if (scene.stop()) json["stop"] = scene.stop()->id;
  if (scene.shows_lab()) json["lab"] = describe_lab(scene, folder);
  return json;
}

Scene read_scene(const Fields& fields, const fs::path& folder, const Lesson& lesson) {
  fields.allow_only({"model",          "text", "ids",   "decoder_ids", "bos",      "text_origin", "step",    "beat",
                     "progress",       "head", "token", "gains",       "switches", "view",        "compare", "answers",
                     "deciding_heads", "lab",  "map",   "stop",        "edits",    "chat"});
  Scene scene;
  scene.inputs.model.training = Training::requested;
  if (fields.has("model")) scene.inputs.model = read_model(fields.object("model"), folder);
  scene.inputs.input = read_input(fields);
  const auto former = std::ranges::find(kFormerStops, fields.text("stop", ""), &FormerStop::id);
  if (former != kFormerStops.end()) {
    scene.moment = lesson.end_of(former->beat);
  } else if (fields.has("stop")) {
    const std::optional<StopId> found = lesson.find_stop(fields.text("stop"));
    if (!found) fields.reject("stop", "the id of a stop of the guided path");
    scene.screen = *found;
    const Page& stop = lesson.stops().at(found->index);
    if (!fields.has("model")) scene.inputs.model = stop.inputs.model;
    if (scene.inputs.model.source != stop.inputs.model.source)
      fields.reject("model", fmt::format("left out, or the stop's own, {}", stop.inputs.model.source));
    scene.moment = lesson.end_of(stop.step, 0);
    scene.view = stop.view;
  }
  if (!fields.has("stop") && (!fields.has("map") || fields.has("step") || fields.has("beat")))
    scene.moment = read_moment(fields, lesson);
  if (fields.has("head")) {
    const HeadId head = read_head(fields, "head", fields.get("head"));
    scene.inputs.layer = head.block;
    scene.inputs.stack = head.stack;
    scene.inputs.head = head.index;
  }
  if (fields.has("token")) scene.inputs.token = fields.integer("token", 0, kLargestInt);
  for (const auto& [head, gain] : fields.has("gains") ? read_gains(fields, "gains") : Gains())
    scene.inputs.interventions.set_gain(head, gain);
  scene.inputs.interventions.edits = read_site_edits(fields, "edits");
  if (fields.has("switches")) scene.inputs.interventions.switches = read_switches(fields.object("switches"));
  if (fields.has("view")) scene.view = read_view(fields.object("view"));
  for (const Fields& answer : fields.any_objects("answers", "answer", kLastStep))
    scene.answers.insert(read_answer(answer));
  // Of several screens, the one that would cover the others is meant.
  Screen screen = Place::steps;
  if (fields.has("map")) screen = read_map(fields.object("map"));
  if (fields.has("compare")) screen = read_compare(fields.object("compare"));
  if (fields.has("lab")) read_lab(fields.object("lab"), folder, scene);
  if (!scene.stop()) scene.screen = fields.has("lab") ? Place::lab : screen;
  if (fields.flag("deciding_heads", false)) scene.group_input = scene.inputs.input;
  return scene;
}

void describe_choices(const Choices& choices, OrderedJson& json) {
  if (choices.texts.empty()) return;
  json["choices"] = choices.texts;
  if (choices.right) json["right"] = *choices.right + 1;
}

Choices read_choices(const Fields& fields) {
  Choices choices;
  if (!fields.has("choices") && !fields.has("right")) return choices;
  const Json& texts = fields.array("choices");
  if (texts.empty() || texts.size() > Choices::kMost || !std::ranges::all_of(texts, &Json::is_string))
    fields.reject("choices", fmt::format("a list of 1 to {} texts", Choices::kMost));
  choices.texts = texts.get<std::vector<std::string>>();
  if (fields.has("right")) choices.right = fields.integer("right", 1, static_cast<int>(texts.size())) - 1;
  return choices;
}

OrderedJson describe_cue(const Cue& cue) {
  OrderedJson json = OrderedJson::object();
  if (cue.moment) describe_moment(*cue.moment, json);
  if (cue.map) json["map"] = describe_map(*cue.map);
  if (cue.text) json["text"] = *cue.text;
  if (cue.decoder_ids) json["decoder_ids"] = *cue.decoder_ids;
  if (cue.head) json["head"] = cue.head->name();
  if (cue.token) json["token"] = *cue.token;
  if (cue.gains) json["gains"] = describe_gains(*cue.gains);
  if (cue.edits) json["edits"] = describe_site_edits(*cue.edits);
  if (cue.chat) json["chat"] = describe_conversation(*cue.chat);
  if (cue.switches) json["switches"] = describe_switches(*cue.switches);
  if (cue.quiz != Quiz::none) json["quiz"] = name_of(cue.quiz, kQuizNames);
  if (!cue.caption.empty()) json["caption"] = cue.caption;
  describe_choices(cue.choices, json);
  return json;
}

Cue read_cue(const Fields& fields, const Lesson& lesson) {
  fields.allow_only({"step", "beat", "progress", "text", "decoder_ids", "head", "token", "gains", "switches", "quiz",
                     "caption", "map", "edits", "chat", "choices", "right"});
  Cue cue{.quiz = static_cast<Quiz>(fields.choice("quiz", kQuizNames, 0)), .caption = fields.text("caption", "")};
  if (fields.has("step") || fields.has("beat") || fields.has("progress")) cue.moment = read_moment(fields, lesson);
  if (fields.has("map")) cue.map = read_map(fields.object("map"));
  if (fields.has("text")) cue.text = fields.text("text");
  if (fields.has("decoder_ids")) cue.decoder_ids = fields.integers("decoder_ids", 0, kLargestInt);
  if (fields.has("head")) cue.head = read_head(fields, "head", fields.get("head"));
  if (fields.has("token")) cue.token = fields.integer("token", 0, kLargestInt);
  if (fields.has("gains")) cue.gains = read_gains(fields, "gains");
  if (fields.has("edits")) cue.edits = read_site_edits(fields, "edits");
  cue.chat = read_chat(fields);
  cue.choices = read_choices(fields);
  if (fields.has("switches")) cue.switches = read_switches(fields.object("switches"));
  return cue;
}

OrderedJson describe_edits(const WeightEdits& edits) {
  OrderedJson json = OrderedJson::array();
  for (const auto& [cell, value] : edits)
    json.push_back({{"tensor", cell.tensor}, {"row", cell.row}, {"column", cell.col}, {"value", json_number(value)}});
  return json;
}

WeightEdits read_edits(const Fields& fields, const char* key) {
  if (!fields.has(key)) return {};
  WeightEdits edits;
  for (const Fields& edit : fields.objects(key, "weight", count_parameters(worked::config()))) {
    edit.allow_only({"tensor", "row", "column", "value"});
    edits[{edit.text("tensor"), edit.integer("row", 0, kLargestInt), edit.integer("column", 0, kLargestInt)}] =
        edit.real("value", -worked::kLargestWeight, worked::kLargestWeight);
  }
  naming_errors(fields.source(), [&] { worked::parameters(edits); });
  return edits;
}

}  // namespace llmx
