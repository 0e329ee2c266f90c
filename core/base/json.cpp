#include "core/base/json.hpp"

#include <fmt/ranges.h>
#include "core/base/error.hpp"
#include "core/base/lists.hpp"
#include "core/base/text_file.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

/// Where the string that opens at `quote` closes, or the text's end.
std::size_t closing_quote(std::string_view text, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at, text.size());
}

/// Copying and printing JSON recurse, so depth is limited before anything is built.
void check_depth(std::string_view text, const std::string& source) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      at = closing_quote(text, at);
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > kJsonDepthLimit) {
      throw Error("{} is nested more than {} levels deep. Check that it is the right file.", source, kJsonDepthLimit);
    }
  }
}

Json parse_with_advice(std::string_view text, const std::string& source, std::string_view advice) {
  check_depth(text, source);
  try {
    return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw Error("{} is not valid JSON ({:.200}). {}", source,
                utf8::escape_stray_bytes(what.substr(what.find("] ") + 2)), advice);
  }
}

/// For the files of models and runs, which programs write.
constexpr std::string_view kAdviceForCopies = "Correct it, or copy or download it again.";

}  // namespace

Json parse_json(std::string_view text, const std::string& source) {
  return parse_with_advice(text, source, "Correct it there or, if it was cut short, copy it again.");
}

Json read_json_file(const fs::path& path, const std::string& encoding) {
  return parse_with_advice(read_text(path, {kJsonFileLimit, encoding, "JSON"}), path.string(), kAdviceForCopies);
}

std::string with_python_numbers_replaced(std::string_view text) {
  std::string json;
  while (!text.empty()) {
    std::size_t length = text[0] == '"' ? std::min(text.size(), closing_quote(text, 0) + 1) : 1;
    if (text.starts_with("NaN")) {
      length = 3;
      json += "null";
    } else if (text.starts_with("Infinity") || text.starts_with("-Infinity")) {
      length = text.find('y') + 1;
      json += fmt::format("\"{}\"", text.substr(0, length));
    } else {
      json += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return json;
}

Json read_python_json_file(const fs::path& path) {
  return parse_with_advice(with_python_numbers_replaced(read_text(path, {kJsonFileLimit})), path.string(),
                           kAdviceForCopies);
}

double json_number(float value) { return std::strtod(fmt::format("{}", value).c_str(), nullptr); }

OrderedJson number_or_null(float value) { return std::isnan(value) ? OrderedJson() : OrderedJson(json_number(value)); }

std::string readable_json(const OrderedJson& json) {
  return json.dump(1, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

Fields::Fields(const Json& object, std::string source) : object_(&object), source_(std::move(source)) {
  if (!object.is_object()) throw Error("{} should be a JSON object. Check that it is the right file.", source_);
}

bool Fields::has(const char* key) const {
  const auto found = object_->find(key);
  return found != object_->end() && !found->is_null();
}

const Json& Fields::get(const char* key) const {
  if (!has(key)) throw Error("{} has no \"{}\". Add it, or check that it is the right file.", source_, key);
  return object_->at(key);
}

const Json& Fields::array(const char* key) const {
  if (!get(key).is_array()) reject(key, "a list");
  return get(key);
}

Fields Fields::object(const char* key) const { return {get(key), fmt::format("\"{}\" in {}", key, source_)}; }

int Fields::integer(const char* key, int lowest, int highest, std::optional<int> fallback) const {
  if (fallback && !has(key)) return *fallback;
  const double value = get(key).is_number() ? get(key).get<double>() : NAN;
  if (value != std::floor(value) || value < lowest || value > highest) {
    reject(key, fmt::format("a whole number from {} to {}", lowest, highest));
  }
  return static_cast<int>(value);
}

double Fields::number(const char* key, double lowest, double highest, std::optional<double> fallback) const {
  if (fallback && !has(key)) return *fallback;
  if (!get(key).is_number() || get(key).get<double>() < lowest || get(key).get<double>() > highest) {
    reject(key, fmt::format("a number from {} to {}", lowest, highest));
  }
  return get(key).get<double>();
}

bool Fields::flag(const char* key, std::optional<bool> fallback) const {
  if (fallback && !has(key)) return *fallback;
  if (!get(key).is_boolean()) reject(key, "true or false");
  return get(key).get<bool>();
}

std::string Fields::text(const char* key, std::optional<std::string> fallback) const {
  if (fallback && !has(key)) return std::move(*fallback);
  if (!get(key).is_string()) reject(key, "text in quotes");
  return get(key).get<std::string>();
}

std::vector<Fields> Fields::objects(const char* key, const char* name, std::size_t most) const {
  if (array(key).size() > most)
    throw Error("{}: \"{}\" has {} entries, and the limit is {}. Split the file.", source_, key, array(key).size(),
                most);
  std::vector<Fields> items;
  for (const Json& item : array(key))
    items.emplace_back(item, fmt::format("{} {} of {}", name, items.size() + 1, source_));
  return items;
}

std::vector<std::string> Fields::texts(const char* key) const {
  if (!std::ranges::all_of(array(key), &Json::is_string)) reject(key, "a list of texts");
  return array(key);
}

std::vector<int> Fields::integers(const char* key, int lowest, int highest) const {
  std::vector<int> values;
  for (const Json& item : array(key)) {
    if (!item.is_number() || item.get<double>() != std::floor(item.get<double>()) || item.get<double>() < lowest ||
        item.get<double>() > highest)
      reject(key, fmt::format("a list of whole numbers from {} to {}", lowest, highest));
    values.push_back(item.get<int>());
  }
  return values;
}

int Fields::choice(const char* key, std::span<const std::string_view> names, std::optional<int> fallback) const {
  if (fallback && !has(key)) return *fallback;
  const auto found = std::ranges::find(names, text(key));
  if (found == names.end()) reject(key, fmt::format("one of {}", fmt::join(names, ", ")));
  return static_cast<int>(found - names.begin());
}

void Fields::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const auto& item : object_->items()) {
    if (std::ranges::count(keys, item.key()) == 0) {
      throw Error("{} has the unknown field \"{:.80}\". Its fields are: {}.", source_, item.key(),
                  fmt::join(keys, ", "));
    }
  }
}

std::vector<float> Fields::reals(const char* key, double lowest, double highest) const {
  return mapped(array(key), [&](const Json& item) {
    if (!item.is_number() || item < lowest || item > highest)
      reject(key, fmt::format("a list of numbers from {} to {}", lowest, highest));
    return item.get<float>();
  });
}

void Fields::reject(const char* key, std::string_view expected) const {
  throw Error("{}: \"{}\" is {:.80}, but must be {}.", source_, key, get(key).dump(), expected);
}

}  // namespace llmx
