#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include <limits>
#include <span>
#include "core/base/file.hpp"
#include "core/base/names.hpp"

namespace llmx {

using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

constexpr std::size_t kJsonFileLimit = std::size_t{128} << 20U;
constexpr int kJsonDepthLimit = 64;
constexpr int kLargestInt = std::numeric_limits<int>::max();

/// `source` names the text in messages.
Json parse_json(std::string_view text, const std::string& source);
Json read_json_file(const fs::path& path, const std::string& encoding = {});
/// Python writes NaN and Infinity, which JSON lacks. The first becomes null, and the second a text.
std::string with_python_numbers_replaced(std::string_view text);
/// For the files of a checkpoint, which Python wrote.
Json read_python_json_file(const fs::path& path);
/// The double that prints as the float does, and not with eight more digits of noise.
double json_number(float value);
/// The same, with null for NaN.
OrderedJson number_or_null(float value);
/// On one line, with bytes that are not UTF-8 replaced.
std::string compact_json(const auto& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }
/// Indented, with a line end, and with bytes that are not UTF-8 replaced.
std::string readable_json(const OrderedJson& json);

/// Typed access to an object's fields. Every error names the file and the field. A null field counts as absent.
class Fields {
 public:
  Fields(const Json& object, std::string source);
  Fields(Json&&, std::string) = delete;

  const std::string& source() const { return source_; }
  bool has(const char* key) const;
  /// For the few fields where a null says "none", and their absence "the usual".
  bool is_null(const char* key) const { return object_->contains(key) && !has(key); }
  const Json& get(const char* key) const;
  const Json& array(const char* key) const;
  Fields object(const char* key) const;

  // A field without a fallback is required.
  int integer(const char* key, int lowest, int highest, std::optional<int> fallback = {}) const;
  double number(const char* key, double lowest, double highest, std::optional<double> fallback = {}) const;
  float real(const char* key, double lowest, double highest, std::optional<double> fallback = {}) const {
    return static_cast<float>(number(key, lowest, highest, fallback));
  }
  bool flag(const char* key, std::optional<bool> fallback = {}) const;
  std::string text(const char* key, std::optional<std::string> fallback = {}) const;

  /// The objects in a list of at most `most`. Messages call each "`name` N".
  std::vector<Fields> objects(const char* key, const char* name, std::size_t most) const;
  /// The same, with none if the list is absent.
  std::vector<Fields> any_objects(const char* key, const char* name, std::size_t most) const {
    return has(key) ? objects(key, name, most) : std::vector<Fields>();
  }
  std::vector<std::string> texts(const char* key) const;
  std::vector<int> integers(const char* key, int lowest, int highest) const;
  std::vector<float> reals(const char* key, double lowest, double highest) const;
  /// The place of the field's text among `names`.
  int choice(const char* key, std::span<const std::string_view> names, std::optional<int> fallback = {}) const;

  /// Reads an enum into `value`, which stays as it is if the field is absent.
  template <class Enum>
  void choose(const char* key, std::span<const std::string_view> names, Enum& value) const {
    value = static_cast<Enum>(choice(key, names, static_cast<int>(value)));
  }
  /// Refuses any other field, so that a misspelt one is not ignored.
  void allow_only(std::initializer_list<std::string_view> keys) const;
  [[noreturn]] void reject(const char* key, std::string_view expected) const;

 private:
  const Json* object_;
  std::string source_;
};

}  // namespace llmx
