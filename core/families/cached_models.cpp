#include "core/families/hub.hpp"

#include <algorithm>
#include "core/base/error.hpp"
#include "core/families/family.hpp"
#include "core/families/model_files.hpp"

namespace llmx {
namespace {

std::optional<CachedModel> examine(const HubSettings& hub, const std::string& id) {
  try {
    ModelFiles files(id, hub);
    const Json config = read_python_json_file(files.require("config.json"));
    family_of(Fields(config, id), id);
    CachedModel model{id};
    for (const std::string& name : files.weight_files())
      model.bytes += File(files.require(name), File::Mode::read).size();
    return model;
  } catch (const Error&) {
    return std::nullopt;  // another tool's model, or one that is not whole
  }
}

}  // namespace

std::vector<CachedModel> list_cached_models(HubSettings hub) {
  constexpr std::string_view kPrefix = "models--";
  hub.offline = true;
  std::vector<CachedModel> models;
  std::error_code error;
  for (fs::directory_iterator item(hub.cache, error); item != fs::directory_iterator(); item.increment(error)) {
    std::string id = item->path().filename().string();
    if (!id.starts_with(kPrefix)) continue;
    id.erase(0, kPrefix.size());
    if (const std::size_t at = id.find("--"); at != std::string::npos) id.replace(at, 2, "/");
    if (auto model = examine(hub, id)) models.push_back(std::move(*model));
  }
  std::ranges::sort(models, {}, &CachedModel::id);
  return models;
}

}  // namespace llmx
