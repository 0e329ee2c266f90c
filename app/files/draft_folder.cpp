#include "app/files/draft_folder.hpp"

#include <fstream>
#include "app/state/files/scene_file.hpp"
#include "core/base/json.hpp"

namespace llmx {
namespace {

/// From the first five lines, without reading its scenes and models.
DraftFolder::Draft read_top(const fs::path& path) {
  std::ifstream file(path);
  std::string top;
  std::string line;
  for (int number = 0; number < 5 && std::getline(file, line); ++number) top += line;
  const Json json = Json::parse(top + "\"\":0}", nullptr, /*allow_exceptions=*/false);
  const auto text = [&](const char* key, const std::string& fallback) {
    return json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : fallback;
  };
  return {path.string(), text("title", path.filename().string()), text("draft_of", "")};
}

}  // namespace

DraftFolder::Own& DraftFolder::own_file(const Deck& deck) {
  const auto [found, is_new] = own_.try_emplace(deck.draft_name, Own{folder_ / deck.draft_name, ""});
  Own& own = found->second;
  if (!is_new && is_file(own.path) && checksum_of(own.path) != own.checksum) own.path = folder_ / new_draft_name();
  return own;
}

void DraftFolder::write(const Deck& deck, const ModelBundle& bundle) {
  make_folders(folder_);
  Own& own = own_file(deck);
  write_deck(own.path, deck, bundle, /*as_draft=*/true);
  own.checksum = checksum_of(own.path);
}

void DraftFolder::remove(const Deck& deck) {
  std::error_code ignored;
  fs::remove(own_file(deck).path, ignored);
}

DraftFolder::Contents DraftFolder::list(const Deck* deck) const {
  std::set<fs::path, std::greater<>> newest_first;
  std::error_code ignored;
  for (const auto& item : fs::directory_iterator(folder_, ignored)) {
    if (extension_of(item.path()) == "json") newest_first.insert(item.path());
  }
  Contents contents;
  for (const fs::path& path : newest_first) {
    if (deck != nullptr && own_.contains(deck->draft_name) && own_.at(deck->draft_name).path == path) {
      contents.own = path.string();
    } else {
      contents.others.push_back(read_top(path));
    }
  }
  return contents;
}

}  // namespace llmx
