#include "app/files/draft_folder.hpp"

#include <fstream>
#include "app/drawing/markup.hpp"
#include "app/formats/saved_session.hpp"
#include "app/formats/scene_file.hpp"
#include "core/base/checksum.hpp"
#include "core/base/platform.hpp"
#include "core/base/system.hpp"

namespace llmx {
namespace {

/// From the first five lines, without reading its scenes and models.
ListedDraft read_top(const fs::path& path) {
  std::ifstream file(path);
  std::string top;
  std::string line;
  for (int number = 0; number < 5 && std::getline(file, line); ++number) top += line;
  const Json json = Json::parse(top + "\"\":0}", nullptr, /*allow_exceptions=*/false);
  const auto text = [&](const char* key, const std::string& fallback) {
    return json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : fallback;
  };
  const bool holds_prompts = text("format", "") == kPromptDraftFormat;
  const bool has_count = holds_prompts && json.contains("count") && json["count"].is_number_integer();
  const std::string contents = has_count ? counted(json["count"].get<std::int64_t>(), "prompt") : "deck";
  return {FileRequest{.path = path.string()}, text("title", path.filename().string()),
          contents + "  ·  " + local_time(last_written(path)), holds_prompts, text("draft_of", "")};
}

/// As CSV, with its way of joining in a file beside it.
ListedDraft prompts_of_0_2(const fs::path& path) {
  std::string name;
  std::ifstream(fs::path(path).replace_extension("join")) >> name;
  lab::PromptOptions options;
  if (contains(lab::kJoinNames, name)) options.join = named<lab::Join>(name, lab::kJoinNames);
  return {FileRequest{.path = path.string(), .prompt_options = options}, kEditedPrompts,
          "prompts  ·  " + local_time(last_written(path)), true};
}

}  // namespace

DraftFolder::Own& DraftFolder::own_file(const std::string& name, const fs::path& usual) {
  const auto [found, is_new] = own_.try_emplace(name, Own{usual, ""});
  Own& own = found->second;
  if (!is_new && is_file(own.path) && checksum_of(own.path) != own.checksum) own.path = folder_ / new_draft_name();
  return own;
}

std::string DraftFolder::write(const Deck& deck, const ModelBundle& bundle) {
  make_folders(folder_);
  Own& own = own_file(deck.draft_name, folder_ / deck.draft_name);
  write_deck(own.path, deck, bundle, /*as_draft=*/true);
  own.checksum = checksum_of(own.path);
  return own.path.string();
}

std::string DraftFolder::write(const TypedPrompts& typed) {
  make_folders(folder_);
  const fs::path opened = typed.opened_from;
  Own& own = own_file(typed.name, opened.parent_path() == folder_ ? opened : folder_ / typed.name);
  const std::string text = readable_json(describe_prompt_draft(*typed.prompts));
  const std::string checksum = sha256(text);
  if (checksum_of(own.path) != checksum) write_atomically(own.path, text);
  own.checksum = checksum;
  return own.path.string();
}

void DraftFolder::remove(const Deck& deck) {
  std::error_code ignored;
  fs::remove(own_file(deck.draft_name, folder_ / deck.draft_name).path, ignored);
}

std::vector<ListedDraft> DraftFolder::list() const {
  std::set<std::pair<fs::file_time_type, fs::path>, std::greater<>> newest_first;
  std::error_code ignored;
  for (const auto& item : fs::directory_iterator(folder_, ignored)) {
    if (extension_of(item.path()) == "json") newest_first.emplace(write_time(item.path()), item.path());
  }
  std::vector<ListedDraft> drafts;
  drafts.reserve(newest_first.size() + 1);
  for (const auto& [time, path] : newest_first) drafts.push_back(read_top(path));
  if (const fs::path path = runs_ / "edited-prompts.csv"; is_file(path)) drafts.push_back(prompts_of_0_2(path));
  return drafts;
}

}  // namespace llmx
