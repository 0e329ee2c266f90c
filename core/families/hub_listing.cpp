// How a browser finds a model's files: in a folder beside the site, or in the hub's listing.
#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/base/http.hpp"
#include "core/base/json.hpp"
#include "core/families/hub.hpp"
#include "core/families/hub_retry.hpp"

namespace llmx {
namespace {

constexpr std::size_t kLongestListing = 16U << 20U;
constexpr std::size_t kMostListedFiles = 100'000;
constexpr int kMostPages = 100;

[[noreturn]] void refuse_unreachable(const std::string& id, const std::string& server, const http::Response& response) {
  throw Error("Cannot download {} from {}: {}. Check the network and try again. The sandbox needs no network.", id,
              server,
              response.failure.empty() ? fmt::format("it answered HTTP {}", response.status) : response.failure);
}

bool is_served(const http::Response& response) { return response.status == 200 || response.status == 206; }

/// One answer of the hub, and the address of the page that goes on from it, if any.
struct ListingPage {
  Json json;
  std::string next;
};

/// From a header such as `<https://…>; rel="next"`. An address of another host is not followed.
std::string next_page(const std::string& links, const std::string& endpoint) {
  const std::size_t relation = links.find("rel=\"next\"");
  const std::size_t start = relation == std::string::npos ? relation : links.rfind('<', relation);
  if (start == std::string::npos) return "";
  const std::string url = links.substr(start + 1, links.find('>', start) - start - 1);
  if (!url.starts_with(endpoint + "/"))
    throw Error("The hub's listing goes on at {:.200}, which is not at {}. Check the hub's address.", url, endpoint);
  return url;
}

/// `what` is an address, or a part of the model's API.
ListingPage ask_hub(const std::string& id, const std::string& what, const HubSettings& settings,
                    const ProgressListener& on_progress, const std::stop_token& stop) {
  constexpr int kAttempts = 8;  // a class behind one address may have to wait minutes for its turn
  const std::string url =
      what.starts_with(settings.endpoint) ? what : fmt::format("{}/api/models/{}/{}", settings.endpoint, id, what);
  std::string text;
  http::Response response;
  for (int attempt = 1;; ++attempt) {
    text.clear();
    response = http::get({url, "", stop}, 0, [&](std::uint64_t, std::string_view piece) {
      if (text.append(piece).size() > kLongestListing) throw Error("The hub's listing of {} is too long to read.", id);
    });
    if (!is_temporary(response) || attempt == (response.status == 429 ? kAttempts : 3)) break;
    on_progress({"The hub is busy, so this waits and asks again"});
    sleep_unless_stopped(retry_wait(response, attempt, settings.first_retry_wait), stop);
  }
  if (response.status == 404 && what.starts_with("revision/") && what != "revision/main") {
    ask_hub(id, "revision/main", settings, on_progress, stop);  // which throws if it is the model that is missing
    throw Error("The hub has no {} of {}. Choose the model from the menu to get its newest.",
                "revision " + what.substr(what.find('/') + 1), id);
  }
  if (response.status == 401 || response.status == 403 || response.status == 404) {
    throw Error(
        "The hub does not offer the model \"{}\" (HTTP {}). Check the spelling: an id such as openai-community/gpt2, "
        "or a folder in this site's models/. A private model needs the desktop app.",
        id, response.status);
  }
  if (!response.failure.empty() || response.status != 200) refuse_unreachable(id, settings.endpoint, response);
  return {parse_json(text, "The hub's listing of " + id), next_page(response.header("link"), settings.endpoint)};
}

}  // namespace

std::optional<HubRepository::RemoteFile> HubRepository::look_up_in_listing(const std::string& name) const {
  if (listing_.empty()) {
    on_progress_({"Looking for " + name});
    const std::string source = "The hub's listing of " + id_;
    const Json about = ask_hub(id_, "revision/" + percent_encoded(commit_.empty() ? reference_ : commit_), settings_,
                               on_progress_, stop_)
                           .json;
    const Fields model(about, source);
    if (model.has("gated") && model.get("gated") != false)
      throw Error("{} is gated, and only the desktop app can send an access token. Choose another model.", id_);
    const std::string commit = model.text("sha");
    if (!is_hex(commit, 40)) model.reject("sha", "a commit's 40 hexadecimal digits");

    Json tree = {{"files", Json::array()}};
    std::string next = "tree/" + commit;
    for (int pages = 0; !next.empty(); ++pages) {
      ListingPage page = ask_hub(id_, next, settings_, on_progress_, stop_);
      if (!page.json.is_array() || pages == kMostPages) throw Error("{} is not a list of files that ends.", source);
      tree["files"].insert(tree["files"].end(), page.json.begin(), page.json.end());
      next = std::move(page.next);
    }
    std::vector<RemoteFile> listed;
    for (const Fields& file : Fields(tree, source).objects("files", "file", kMostListedFiles)) {
      const std::string path = file.text("path");
      // The checksum becomes a file name.
      const std::string checksum = file.has("lfs") ? file.object("lfs").text("oid") : file.text("oid");
      if (!is_hex(checksum, 40) && !is_hex(checksum, 64)) file.reject("oid", "a checksum");
      listed.push_back({path, fmt::format("{}/{}/resolve/{}/{}", settings_.endpoint, id_, commit, path), commit,
                        checksum, static_cast<std::uint64_t>(file.number("size", 0, 1e15))});
    }
    listing_ = std::move(listed);
  }
  const auto found = std::ranges::find(listing_, name, &RemoteFile::name);
  if (found != listing_.end()) return *found;
  if (!listing_.empty()) remember_absence(name, listing_.front().commit);
  return std::nullopt;
}

std::optional<HubRepository::RemoteFile> HubRepository::look_up_on_site(const std::string& name) const {
  const std::string folder = settings_.site_models + id_ + "/";
  const auto head = [&](const std::string& file) { return http::head({folder + file, "", stop_}); };
  const std::string url = folder + name;
  const http::Response response = head(name);
  // Some hosts answer every unknown address with a page.
  const bool is_page = is_served(response) && response.header("content-type").starts_with("text/html");
  if (response.status == 404 || response.status == 410 || is_page) {
    if (is_from_site()) remember_absence(name, site_commit_);
    return std::nullopt;
  }
  // A storage bucket forbids what it lacks, while it serves the rest. That proves too little to be remembered.
  if (response.status == 403 && is_from_site() && head("no-such-file").status == 403 && is_served(head("config.json")))
    return std::nullopt;
  if (!is_served(response)) refuse_unreachable(id_, settings_.site_models, response);
  const std::string length = response.header("content-length");
  const std::string version = url + length + response.header("etag") + response.header("last-modified");
  const bool is_compressed = !response.header("content-encoding").empty();
  return RemoteFile{name,
                    url,
                    site_commit_,
                    sha256(version),
                    is_compressed ? 0 : std::strtoull(length.c_str(), nullptr, 10),
                    /*has_checksum=*/false};
}

}  // namespace llmx
