// The environment, as huggingface_hub reads it.
#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/base/table.hpp"
#include "core/base/utf8.hpp"
#include "core/families/hub.hpp"
#include "core/text/regex.hpp"

namespace llmx {
namespace {

bool is_true(const std::optional<std::string>& value) {
  const std::string word = utf8::to_lower(value.value_or(""));
  return word == "1" || word == "true" || word == "yes" || word == "on";
}

/// Replaces ~, and each $NAME or ${NAME} that is set.
fs::path expanded(const std::string& path) {
  std::string text = expand_home(path).string();
  if (text.find('$') == std::string::npos || !utf8::is_valid(text)) return text;
  std::string result;
  const char* rest = text.data();
  for (const std::string_view use : Regex(R"(\$(\w+|\{\w+\}))").find_all(text)) {
    const std::string name(use[1] == '{' ? use.substr(2, use.size() - 3) : use.substr(1));
    result.append(rest, use.data() - rest).append(environment_variable(name.c_str()).value_or(std::string(use)));
    rest = use.data() + use.size();
  }
  return result.append(rest);
}

void find_token(HubSettings& settings, const fs::path& file) {
  for (const char* name : {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}) {
    settings.token = trimmed(environment_variable(name).value_or(""));
    settings.token_source = name;
    if (!settings.token.empty()) return;
  }
  settings.token_source = file.string();
  std::error_code ignored;
  if (fs::status(file, ignored).type() == fs::file_type::not_found) return;
  try {
    settings.token = trimmed(File(file, File::Mode::read).read_all(std::size_t{1} << 20U));
    settings.token.resize(std::min(settings.token.size(), settings.token.find_first_of(" \r\n")));
  } catch (const Error& error) {
    settings.token_problem = error.what();  // which matters only to a model that needs a token
  }
}

}  // namespace

HubSettings HubSettings::from_environment() {
  const auto variable = environment_variable;
  const fs::path caches = expand_home(variable("XDG_CACHE_HOME").value_or("~/.cache"));  // on Windows too
  const fs::path home = expanded(variable("HF_HOME").value_or((caches / "huggingface").string()));
  HubSettings settings;
  settings.cache =
      expanded(variable("HF_HUB_CACHE").value_or(variable("HUGGINGFACE_HUB_CACHE").value_or((home / "hub").string())));
  settings.endpoint = variable("HF_ENDPOINT").value_or(settings.endpoint);
  while (settings.endpoint.ends_with('/')) settings.endpoint.pop_back();
  if (!is_true(variable("HF_HUB_DISABLE_IMPLICIT_TOKEN")))
    find_token(settings, expanded(variable("HF_TOKEN_PATH").value_or((home / "token").string())));
  settings.offline =
      is_true(variable("HF_HUB_OFFLINE") ? variable("HF_HUB_OFFLINE") : variable("TRANSFORMERS_OFFLINE"));
  return settings;
}

}  // namespace llmx
