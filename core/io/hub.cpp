#include "core/io/hub.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "core/error.hpp"
#include "core/io/checksum.hpp"
#include "core/io/http.hpp"
#include "core/system.hpp"

namespace llmx {
namespace {

constexpr int kAttempts = 5;

std::string first_line(const fs::path& path) {
  if (!is_file(path)) return "";
  const std::string text = File(path, File::Mode::read).read_all(std::size_t{1} << 20U);
  return text.substr(0, text.find_first_of(" \r\n"));
}

std::string cache_name(std::string id) {
  if (const std::size_t slash = id.find('/'); slash != std::string::npos) id.replace(slash, 1, "--");
  return "models--" + id;
}

std::uint64_t leading_number(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); }

bool is_temporary(const http::Response& response) {
  if (!response.failure.empty()) return !response.unreachable;
  return response.status == 408 || response.status == 429 || response.status >= 500;
}

/// As long as the server asks, up to five minutes; otherwise twice as long each time.
std::chrono::milliseconds retry_wait(const http::Response& response, int attempt, std::chrono::milliseconds first) {
  std::uint64_t seconds = leading_number(response.header("retry-after"));
  const std::string limit = response.header("ratelimit");
  if (const std::size_t at = limit.find(";t="); response.status == 429 && at != std::string::npos) {
    seconds = leading_number(limit.substr(at + 3));
  }
  return seconds > 0 ? std::chrono::seconds(std::min<std::uint64_t>(seconds, 300)) : first * (1U << (attempt - 1U));
}

void sleep_unless_stopped(std::chrono::milliseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  throw_if_cancelled(stop);
}

[[noreturn]] void explain_failure(const http::Response& response, const std::string& id, const std::string& endpoint) {
  if (!response.failure.empty()) {
    throw Error(
        "Cannot download {} from {}: {}. Check the network and try again; the download will resume. "
        "The sandbox and models in a folder need no network.",
        id, endpoint, response.failure);
  }
  if (response.header("x-error-code") == "GatedRepo") {
    throw Error(
        "{} is gated. Accept its terms on its page at the hub, make an access token there, and set HF_TOKEN to it.",
        id);
  }
  if (response.status == 401 || response.status == 403 || response.status == 404) {
    throw Error(
        "The model \"{}\" is not a folder here, and the hub does not offer it (HTTP {}). Check the spelling, "
        "as in openai-community/gpt2. For a private or gated model, set HF_TOKEN.",
        id, response.status);
  }
  throw Error("Cannot download {}: {} answered HTTP {}. Try again later.", id, endpoint, response.status);
}

}  // namespace

HubSettings HubSettings::from_environment() {
  const auto variable = environment_variable;
  const fs::path home = expand_home(variable("HF_HOME").value_or((user_cache_folder() / "huggingface").string()));
  HubSettings settings;
  settings.cache = expand_home(variable("HF_HUB_CACHE").value_or((home / "hub").string()));
  settings.endpoint = variable("HF_ENDPOINT").value_or(settings.endpoint);
  while (settings.endpoint.ends_with('/')) settings.endpoint.pop_back();
  settings.token = variable("HF_TOKEN").value_or(first_line(home / "token"));
  std::string offline = variable("HF_HUB_OFFLINE").value_or("");
  std::ranges::transform(offline, offline.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  settings.offline = offline == "1" || offline == "true" || offline == "yes" || offline == "on";
  return settings;
}

bool is_plain_file_name(std::string_view name) {
  return !name.empty() && name.size() <= 200 && name.front() != '.' && std::ranges::all_of(name, [](unsigned char c) {
    return c < 128 && (std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.');
  });
}

bool is_hub_id(std::string_view text) {
  const std::size_t slash = text.find('/');
  return text.size() <= 200 && is_plain_file_name(text.substr(0, slash)) &&
         (slash == std::string_view::npos || is_plain_file_name(text.substr(slash + 1)));
}

HubRepository::HubRepository(HubSettings settings, std::string id, ProgressListener on_progress, std::stop_token stop,
                             const std::string& revision)
    : settings_(std::move(settings)),
      id_(std::move(id)),
      on_progress_(on_progress ? std::move(on_progress) : [](const Progress&) {}),
      stop_(std::move(stop)),
      folder_(settings_.cache / cache_name(id_)),
      commit_(revision.empty() ? first_line(folder_ / "refs" / "main") : revision) {
  if (!revision.empty() && !is_hex(revision, 40))
    throw Error("\"{:.80}\" is not a revision. Give a commit's 40 hexadecimal digits.", revision);
  if (!is_hex(commit_, 40)) commit_.clear();
}

std::optional<fs::path> HubRepository::cached(const std::string& name) const {
  if (commit_.empty() || !is_file(snapshot_path(name))) return std::nullopt;
  return snapshot_path(name);
}

std::optional<HubRepository::RemoteFile> HubRepository::find_remote(const std::string& name) const {
  if (!commit_.empty() && is_file(absence_marker(name))) return std::nullopt;
  if (settings_.offline) {
    throw Error("{} of {} is not in the cache, and HF_HUB_OFFLINE forbids downloading. Unset it, or choose a folder.",
                name, id_);
  }
  std::optional<RemoteFile> remote = look_up(name);
  if (!remote) {
    make_folders(absence_marker(name).parent_path());
    write_atomically(absence_marker(name), "");
  }
  return remote;
}

std::optional<std::uint64_t> HubRepository::missing_bytes(const std::string& name) const {
  if (cached(name)) return 0;
  const std::optional<RemoteFile> remote = find_remote(name);
  return remote ? std::optional(remote->size) : std::nullopt;
}

std::optional<fs::path> HubRepository::fetch(const std::string& name) {
  if (auto path = cached(name)) return path;
  const std::optional<RemoteFile> remote = find_remote(name);
  if (!remote) return std::nullopt;

  const fs::path locks = settings_.cache / ".locks" / cache_name(id_);
  const fs::path blob = folder_ / "blobs" / remote->checksum;
  for (const fs::path& folder : {locks, blob.parent_path(), folder_ / "refs"}) make_folders(folder);
  const File lock(locks / (remote->checksum + ".lock"), File::Mode::update);
  on_progress_({"Waiting for " + name});
  lock.lock(stop_);
  if (!is_file(blob)) download(*remote, blob);

  const bool first_file = commit_.empty();
  if (first_file) commit_ = remote->commit;
  fs::path link = snapshot_path(name);
  make_folders(link.parent_path());
  if (!is_file(link)) {
    std::error_code no_links;
    fs::remove(link, no_links);
    fs::create_symlink(fs::path("../../blobs") / remote->checksum, link, no_links);
    if (no_links) fs::rename(blob, link);
  }
  // A pinned download also serves whoever asks for the model by name alone, unless that already means another commit.
  if (first_file || !is_file(folder_ / "refs" / "main")) write_atomically(folder_ / "refs" / "main", commit_);
  return link;
}

std::optional<HubRepository::RemoteFile> HubRepository::look_up(const std::string& name) const {
  on_progress_({"Looking for " + name});
  std::string url =
      fmt::format("{}/{}/resolve/{}/{}", settings_.endpoint, id_, commit_.empty() ? "main" : commit_, name);
  http::Response response;
  for (int attempt = 1; attempt <= kAttempts; ++attempt) {
    response = http::head({url, settings_.token, stop_});
    // A large file redirects to storage elsewhere, and the redirect itself describes it. Other redirects stay here.
    if (response.redirect.starts_with(settings_.endpoint + "/") && response.header("x-linked-size").empty()) {
      url = response.redirect;
    } else if (is_temporary(response) && attempt < kAttempts) {
      sleep_unless_stopped(retry_wait(response, attempt, settings_.first_retry_wait), stop_);
    } else {
      break;
    }
  }
  if (response.header("x-error-code") == "RevisionNotFound")
    throw Error("The hub has no revision {} of {}. Check it, or leave it out.", commit_, id_);
  if (response.status == 404 && !commit_.empty()) return std::nullopt;
  if (!response.failure.empty() || response.status >= 400) explain_failure(response, id_, settings_.endpoint);

  const auto either = [&](const char* preferred, const char* other) {
    return response.header(response.headers.contains(preferred) ? preferred : other);
  };
  RemoteFile remote{name, url, response.header("x-repo-commit"), either("x-linked-etag", "etag"),
                    leading_number(either("x-linked-size", "content-length"))};
  if (remote.checksum.starts_with("W/")) remote.checksum.erase(0, 2);
  std::erase(remote.checksum, '"');
  // Both become file names, so nothing but hexadecimal is accepted.
  if (!is_hex(remote.commit, 40) || (!is_hex(remote.checksum, 40) && !is_hex(remote.checksum, 64))) {
    throw Error("{} sent no commit or checksum for {} of {}. Check HF_ENDPOINT, and whether the network wants a login.",
                settings_.endpoint, name, id_);
  }
  return remote;
}

void HubRepository::download(const RemoteFile& remote, const fs::path& blob) const {
  const fs::path partial_path = blob.string() + ".incomplete";
  const File partial(partial_path, File::Mode::update);
  // What an earlier download left may itself be damaged, so a resumed one gets a second try from the start.
  for (bool resumed = partial.size() > 0;; resumed = false) {
    receive(remote, partial);
    on_progress_({"Checking " + remote.name});
    if (remote.checksum == (remote.checksum.size() == 64 ? sha256(partial, stop_) : git_blob_sha1(partial, stop_)))
      break;
    partial.truncate(0);
    if (!resumed) {
      fs::remove(partial_path);
      throw Error("{} of {} arrived damaged: its checksum is wrong. Nothing was kept; try again.", remote.name, id_);
    }
  }
  partial.sync();
  fs::rename(partial_path, blob);
}

void HubRepository::receive(const RemoteFile& remote, const File& partial) const {
  std::uint64_t furthest = partial.size();
  for (int attempt = 1; remote.size == 0 || partial.size() < remote.size; ++attempt) {
    const http::Response response =
        http::get({remote.url, settings_.token, stop_}, partial.size(), [&](std::uint64_t at, std::string_view piece) {
          if (at == 0) partial.truncate(0);
          if (remote.size > 0 && at + piece.size() > remote.size) {
            throw Error("{} sent more of {} than it announced. Try again later.", settings_.endpoint, remote.name);
          }
          partial.write(at, std::as_bytes(std::span(piece)));
          on_progress_(
              {"Downloading " + remote.name, static_cast<double>(at + piece.size()), static_cast<double>(remote.size)});
        });
    if (response.failure.empty() && (response.status < 300 || response.status == 416)) return;
    if (partial.size() > furthest) attempt = 1;
    furthest = std::max(furthest, partial.size());
    if (!is_temporary(response) || attempt == kAttempts) explain_failure(response, id_, settings_.endpoint);
    sleep_unless_stopped(retry_wait(response, attempt, settings_.first_retry_wait), stop_);
  }
}

}  // namespace llmx
