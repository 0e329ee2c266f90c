#include "app/formats/scene_json.hpp"

namespace llmx {
namespace {

constexpr std::size_t kLongestTrail = 1000;
constexpr std::array<std::string_view, 3> kProjectionNames = {"w_q", "w_k", "w_v"};

OrderedJson describe_matrix(const TensorRef& ref) {
  OrderedJson json = {{"matrix", info_of(ref.tensor).name}, {"layer", ref.layer}};
  if (ref.head != kAllHeads) json["head"] = ref.head;
  return json;
}

TensorRef read_matrix(const Fields& fields) {
  const auto tensor = static_cast<Tensor>(fields.choice("matrix", kTensorNames));
  return {tensor, fields.integer("layer", 0, kLargestInt, 0), fields.integer("head", 0, kLargestInt, kAllHeads)};
}

std::optional<std::pair<int, int>> read_pair(const Fields& fields, const char* key, const char* meaning) {
  if (!fields.has(key)) return std::nullopt;
  const std::vector<int> pair = fields.integers(key, 0, kLargestInt);
  if (pair.size() != 2) fields.reject(key, meaning);
  return std::pair{pair[0], pair[1]};
}

OrderedJson describe_plain_fields(const View& view) {
  return {{"column", view.column},
          {"shows_change", view.shows_change},
          {"code", view.code},
          {"whole_program", view.shows_whole_program},
          {"projection", info_of(view.projection).name},
          {"seed", view.seed},
          {"task_heads", view.task_heads},
          {"task_width", view.task_width},
          {"merges_words", view.patterns.merges_words},
          {"hides_first", view.patterns.hides_first},
          {"shows_template", view.patterns.shows_template},
          {"temperature", json_number(view.sampling.temperature)},
          {"top_k", view.sampling.top_k},
          {"top_p", json_number(view.sampling.top_p)},
          {"draws", view.draws},
          {"reply", view.shows_reply},
          {"reply_length", view.reply_length},
          {"direction_search", view.direction_search},
          {"looked_up", view.looked_up},
          {"search", view.search},
          {"lesson_folded", view.lesson_folded},
          {"results_folded", view.results_folded},
          {"open_section", view.open_section},
          {"lesson_scroll", json_number(view.lesson_scroll)},
          {"token_scroll", view.token_scroll}};
}

}  // namespace

OrderedJson describe_view(const View& view) {
  OrderedJson json = describe_plain_fields(view);
  const OrderedJson fresh = describe_plain_fields({});
  for (const auto& item : fresh.items()) {
    if (json[item.key()] == item.value()) json.erase(item.key());
  }
  if (const auto& enlarged = view.enlarged) {
    json["enlarged"] = describe_matrix(enlarged->matrix);
    json["enlarged"].update({{"zoom", json_number(enlarged->zoom)},
                             {"x", json_number(enlarged->centre_x)},
                             {"y", json_number(enlarged->centre_y)}});
  }
  for (const CellRef& cell : std::span(view.inspected).last(std::min(kLongestTrail, view.inspected.size()))) {
    json["inspected"].push_back(describe_matrix(cell.matrix));
    json["inspected"].back().update({{"row", cell.row}, {"column", cell.col}});
  }
  if (view.reply_seed) json["reply_seed"] = *view.reply_seed;
  if (view.reply_word) json["reply_word"] = *view.reply_word;
  for (const auto& [name, value] : view.dials) json["dials"][name] = json_number(value);
  if (view.swap) json["swap"] = *view.swap;
  if (view.linked) json["linked"] = *view.linked;
  if (view.versus) json["versus"] = *view.versus;
  return json;
}

View read_view(const Fields& fields) {
  fields.allow_only({"column",        "shows_change",   "code",
                     "merges_words",  "hides_first",    "temperature",
                     "top_k",         "top_p",          "draws",
                     "lesson_folded", "results_folded", "open_section",
                     "lesson_scroll", "token_scroll",   "enlarged",
                     "inspected",     "swap",           "whole_program",
                     "projection",    "seed",           "linked",
                     "versus",        "reply",          "reply_length",
                     "reply_seed",    "reply_word",     "direction_search",
                     "looked_up",     "shows_template", "task_heads",
                     "task_width",    "search",         "dials"});
  const auto count = [&](const char* key) { return fields.integer(key, 0, kLargestInt - 1, 0); };
  View view;
  view.column = count("column");
  view.shows_change = fields.flag("shows_change", false);
  view.code = fields.flag("code", false);
  view.shows_whole_program = fields.flag("whole_program", false);
  view.projection =
      std::array{Tensor::w_q, Tensor::w_k, Tensor::w_v}.at(fields.choice("projection", kProjectionNames, 0));
  view.seed = fields.integer("seed", 0, kLastTaskSeed, 0);
  view.task_heads = fields.integer("task_heads", kTaskHeads.front(), kTaskHeads.back(), view.task_heads);
  view.task_width = fields.integer("task_width", kTaskWidths.front(), kTaskWidths.back(), view.task_width);
  if (fields.has("linked")) view.linked = count("linked");
  view.swap = read_pair(fields, "swap", "the places of two tokens");
  view.versus = read_pair(fields, "versus", "the ids of two tokens");
  view.patterns = {fields.flag("merges_words", false), fields.flag("hides_first", false),
                   fields.flag("shows_template", false)};
  view.sampling = {fields.real("temperature", 0.01, 100, 1), count("top_k"), fields.real("top_p", 0, 1, 1)};
  view.draws = count("draws");
  view.shows_reply = fields.flag("reply", false);
  view.reply_length = fields.integer("reply_length", 1, kLongestReply, view.reply_length);
  if (fields.has("reply_seed")) view.reply_seed = count("reply_seed");
  view.reply_word = read_pair(fields, "reply_word", "0 or 1 for the reply, and a place in it");
  view.direction_search = fields.text("direction_search", "");
  view.looked_up = fields.text("looked_up", "");
  view.search = fields.text("search", "");
  if (fields.has("dials")) {
    const Fields dials = fields.object("dials");
    for (const auto& dial : fields.get("dials").items())
      view.dials[dial.key()] = dials.real(dial.key().c_str(), -1e9, 1e9);
  }
  view.lesson_folded = fields.flag("lesson_folded", false);
  view.results_folded = fields.flag("results_folded", false);
  view.open_section = fields.text("open_section", "");
  view.lesson_scroll = fields.real("lesson_scroll", 0, 1e6, 0);
  view.token_scroll = count("token_scroll");
  if (fields.has("enlarged")) {
    const Fields enlarged = fields.object("enlarged");
    enlarged.allow_only({"matrix", "layer", "head", "zoom", "x", "y"});
    view.enlarged = {read_matrix(enlarged), enlarged.real("zoom", 1, 1e9, 1), enlarged.real("x", 0, 1, 0.5F),
                     enlarged.real("y", 0, 1, 0.5F)};
  }
  for (const Fields& cell : fields.any_objects("inspected", "cell", kLongestTrail)) {
    cell.allow_only({"matrix", "layer", "head", "row", "column"});
    view.inspected.push_back(
        {read_matrix(cell), cell.integer("row", 0, kLargestInt), cell.integer("column", 0, kLargestInt)});
  }
  return view;
}

}  // namespace llmx
