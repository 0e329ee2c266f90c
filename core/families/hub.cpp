#include "core/families/hub.hpp"

#include <algorithm>
#include <mutex>

#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/base/http.hpp"
#include "core/base/platform.hpp"
#include "core/base/system.hpp"
#include "core/families/hub_retry.hpp"

namespace llmx {
namespace {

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

[[noreturn]] void explain_failure(const http::Response& response, const std::string& id, const HubSettings& settings) {
  if (!response.failure.empty()) {
    throw Error(
        "Cannot download {} from {}: {}. Check the network and try again; the download will resume. "
        "The sandbox and models in a folder need no network.",
        id, settings.endpoint, response.failure);
  }
  const std::string code = response.header("x-error-code");
  const std::string about_token = settings.token_problem.empty() ? "" : " No token was sent. " + settings.token_problem;
  if (code == "GatedRepo") {
    if (!settings.token.empty()) {
      throw Error(
          "{0} is gated, and the account of the token in {1} has not been let in. Sign in at {2}/{0} and accept its "
          "licence. Some makers take a day to answer.",
          id, settings.token_source, settings.endpoint);
    }
    throw Error(
        "{0} is gated: its makers ask each user to accept its licence. Sign in at {1}/{0} and accept it. Then make a "
        "token that may read, at {1}/settings/tokens, and start LLM Explorer with HF_TOKEN set to it.{2}",
        id, settings.endpoint, about_token);
  }
  // To a valid token, a missing model is a 404.
  if (response.status == 401 && !settings.token.empty()) {
    throw Error(
        "Cannot download {}: the hub refused the access token in {}, which is invalid or has expired. Make a new one, "
        "or for a public model set HF_HUB_DISABLE_IMPLICIT_TOKEN=1.",
        id, settings.token_source);
  }
  if (response.status == 401 || response.status == 403 || response.status == 404) {
    throw Error(
        "The model \"{}\" is not a folder here, and the hub does not offer it (HTTP {}). Check the spelling, "
        "as in openai-community/gpt2. For a private or gated model, set HF_TOKEN.{}",
        id, response.status, about_token);
  }
  throw Error("Cannot download {}: {} answered HTTP {}. Try again later.", id, settings.endpoint, response.status);
}

/// Such as "main", "v1.0" or "refs/pr/3". It becomes a path under refs/.
bool is_reference(const fs::path& name) {
  return std::ranges::all_of(name, [](const fs::path& part) { return is_plain_file_name(part.string()); });
}

/// Empty unless it is a checksum. It becomes a file name, so nothing but hexadecimal is accepted.
std::string checksum_in(std::string tag) {
  if (tag.starts_with("W/")) tag.erase(0, 2);
  std::erase(tag, '"');
  return is_hex(tag, 40) || is_hex(tag, 64) ? tag : "";
}

/// Version 0.2 also marked a site's file when its host was only busy, so a site's marks are kept apart from those.
fs::path absence_marker(const std::string& name, const std::string& commit, const std::string& site_commit) {
  return fs::path(commit == site_commit ? ".not_on_site" : ".no_exist") / commit / name;
}

/// The token is for the endpoint, and for the hub itself where a mirror leads there.
bool may_get_token(const std::string& url, const HubSettings& settings) {
  return url.starts_with(settings.endpoint + "/") || url.starts_with(HubSettings().endpoint + "/");
}

}  // namespace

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

void require_room_for_download(std::uint64_t bytes, const std::string& id, const HubSettings& settings) {
  if (bytes == 0) return;
  const auto size = static_cast<double>(bytes);
  require_memory(size, id);
  if (const double space = available_space(settings.cache); size > space) {
    throw Error("{} is a download of {:.0f} MB, and there is room for {:.0f} MB. {}", id, std::ceil(size / 1e6),
                std::floor(space / 1e6), file_advice(ENOSPC));
  }
}

HubRepository::HubRepository(HubSettings settings, std::string id, ProgressListener on_progress, std::stop_token stop,
                             const std::string& revision)
    : settings_(std::move(settings)),
      id_(std::move(id)),
      on_progress_(on_progress ? std::move(on_progress) : [](const Progress&) {}),
      stop_(std::move(stop)),
      folder_(settings_.cache / cache_name(id_)),
      reference_(revision.empty() ? "main" : revision) {
  if (!is_reference(reference_))
    throw Error("\"{:.80}\" is not a revision. Give a branch, a tag, or a commit's 40 hexadecimal digits.", revision);
  commit_ = is_hex(reference_, 40) ? std::exchange(reference_, "") : first_line(folder_ / "refs" / reference_);
  if (!is_hex(commit_, 40)) commit_.clear();
  if (settings_.site_models.empty()) return;
  site_commit_ = sha256(settings_.site_models).substr(0, 40);
  if (is_file(folder_ / "snapshots" / site_commit_ / "config.json")) commit_ = site_commit_;
}

std::optional<fs::path> HubRepository::cached(const std::string& name) const {
  if (commit_.empty() || !is_file(snapshot_path(name))) return std::nullopt;
  return snapshot_path(name);
}

bool HubRepository::is_known_absent(const std::string& name) const {
  return !commit_.empty() && is_file(folder_ / absence_marker(name, commit_, site_commit_));
}

std::optional<HubRepository::RemoteFile> HubRepository::find_remote(const std::string& name) const {
  // A commit never changes, but a site's folder may.
  if (is_known_absent(name) && (settings_.offline || !is_from_site())) return std::nullopt;
  if (settings_.offline) {
    throw Error(
        "{} of {}{} is not in the cache, and HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE forbids downloading. Unset it, or "
        "choose a folder.",
        name, id_, reference_ == "main" ? "" : " at revision " + (reference_.empty() ? commit_ : reference_));
  }
  if (is_from_site()) return look_up_on_site(name);
  std::string site_failure;
  try {
    if (auto remote = !site_commit_.empty() && name == "config.json" ? look_up_on_site(name) : std::nullopt)
      return remote;
  } catch (const Error& error) {
    site_failure = error.what();  // which matters only if the hub cannot help either
  }
  try {
    return settings_.uses_listing ? look_up_in_listing(name) : look_up(name);
  } catch (const Error& error) {
    if (site_failure.empty()) throw;
    throw Error("{} {}", site_failure, error.what());
  }
}

void HubRepository::remember_reference(const std::string& commit) const {
  if (!commit_.empty()) return;
  make_folders((folder_ / "refs" / reference_).parent_path());
  write_atomically(folder_ / "refs" / reference_, commit);
}

void HubRepository::remember_absence(const std::string& name, const std::string& commit) const {
  const fs::path marker = folder_ / absence_marker(name, commit, site_commit_);
  try {
    make_folders(marker.parent_path());
    const File empty(marker, File::Mode::update);
  } catch (const Error&) {
    return;  // in a read-only cache, the server is asked again the next time
  }
}

std::optional<std::uint64_t> HubRepository::missing_bytes(const std::string& name) const {
  if (cached(name)) return 0;
  const std::optional<RemoteFile> remote = find_remote(name);
  if (!remote) return std::nullopt;
  std::error_code absent;
  const std::uint64_t begun = fs::file_size(folder_ / "blobs" / (remote->checksum + ".incomplete"), absent);
  return remote->size - (absent ? 0 : std::min(begun, remote->size));
}

std::optional<fs::path> HubRepository::fetch(const std::string& name) {
  if (auto path = cached(name)) return path;
  const std::optional<RemoteFile> remote = find_remote(name);
  if (!remote) return std::nullopt;

  const fs::path locks = settings_.cache / ".locks" / cache_name(id_);
  const fs::path blob = folder_ / "blobs" / remote->checksum;
  for (const fs::path& folder : {locks, blob.parent_path()}) make_folders(folder);
  const File lock(locks / (remote->checksum + ".lock"), File::Mode::update);
  on_progress_({"Waiting for " + name});
  lock.lock(stop_);
  // Where there are no links, whoever held the lock has moved the blob into its snapshot.
  const bool has_arrived =
      (commit_.empty() || commit_ == remote->commit) && is_file(folder_ / "snapshots" / remote->commit / name);
  if (!has_arrived && !is_file(blob)) download(*remote, blob);

  if (remote->commit == site_commit_) commit_ = site_commit_;
  remember_reference(remote->commit);
  if (commit_.empty()) commit_ = remote->commit;
  fs::path link = snapshot_path(name);
  make_folders(link.parent_path());
  if (!is_file(link)) {
    std::error_code no_links;
    fs::remove(link, no_links);
    fs::create_symlink(fs::path("../../blobs") / remote->checksum, link, no_links);
    if (no_links) move_into_place(blob, link);
  }
  return link;
}

std::optional<HubRepository::RemoteFile> HubRepository::look_up(const std::string& name) const {
  on_progress_({"Looking for " + name});
  constexpr int kMostRedirects = 10;
  const std::string revision = commit_.empty() ? reference_ : commit_;
  RemoteFile remote{name};
  const auto is_described = [&] { return is_hex(remote.commit, 40) && !remote.checksum.empty(); };
  std::string url = fmt::format("{}/{}/resolve/{}/{}", settings_.endpoint, id_, percent_encoded(revision), name);
  http::Response response;
  // A redirect to storage describes the file itself, more or less fully. A mirror's may say nothing.
  for (int attempt = 1, redirects = 0; redirects <= kMostRedirects;) {
    const bool gets_token = may_get_token(url, settings_);
    if (gets_token) remote.url = url;
    response = http::head({url, gets_token ? settings_.token : "", stop_});
    if (is_temporary(response) && attempt < attempts_) {
      sleep_unless_stopped(retry_wait(response, attempt++, settings_.first_retry_wait), stop_);
      continue;
    }
    if (!response.failure.empty() || response.status >= 400) break;
    if (remote.commit.empty()) remote.commit = response.header("x-repo-commit");
    for (const char* header : {"x-linked-etag", "etag"}) {
      if (remote.checksum.empty()) remote.checksum = checksum_in(response.header(header));
    }
    remote.size = leading_number(response.header("x-linked-size"));
    if (remote.size == 0 && response.redirect.empty()) remote.size = leading_number(response.header("content-length"));
    if (response.redirect.empty() || (is_described() && remote.size > 0)) break;
    url = response.redirect;
    ++redirects;
  }
  if (is_described()) return remote;

  const std::string code = response.header("x-error-code");
  // A mirror's 404 does not say what is missing. It is the revision if the main branch has the model.
  const auto lacks_only_revision = [&] {
    return response.status == 404 && code.empty() && name == "config.json" && reference_ != "main" &&
           HubRepository(settings_, id_, on_progress_, stop_).missing_bytes(name).has_value();
  };
  if (code == "RevisionNotFound" || lacks_only_revision())
    throw Error("The hub has no revision {} of {}. Check it, or leave it out.", revision, id_);
  // Any other 404 may be a proxy's, and pass.
  if (code == "EntryNotFound" && is_hex(response.header("x-repo-commit"), 40))
    remember_absence(name, response.header("x-repo-commit"));
  if (response.status == 404 && (!commit_.empty() || code == "EntryNotFound")) return std::nullopt;
  if (!response.failure.empty() || response.status >= 400) explain_failure(response, id_, settings_);
  throw Error("{} sent no commit or checksum for {} of {}. Check HF_ENDPOINT, and whether the network wants a login.",
              settings_.endpoint, name, id_);
}

void HubRepository::download(const RemoteFile& remote, const fs::path& blob) const {
  const fs::path partial_path = blob.string() + ".incomplete";
  File partial(partial_path, File::Mode::update);
  // What an earlier download left may itself be damaged, so a resumed one gets a second try from the start.
  for (bool resumed = partial.size() > 0;; resumed = false) {
    receive(remote, partial);
    on_progress_({"Checking " + remote.name});
    const auto checksum = [&] {
      return remote.checksum.size() == 64 ? sha256(partial, stop_) : git_blob_sha1(partial, stop_);
    };
    if (remote.has_checksum ? checksum() == remote.checksum : remote.size == 0 || partial.size() == remote.size) break;
    partial.truncate(0);
    if (!resumed) {
      partial.close();
      fs::remove(partial_path);
      throw Error("{} of {} arrived damaged: its {} is wrong. Nothing was kept; try again.", remote.name, id_,
                  remote.has_checksum ? "checksum" : "size");
    }
  }
  partial.sync();
  partial.close();
  move_into_place(partial_path, blob);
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
    if (!is_temporary(response) || attempt >= attempts_)
      explain_failure(response, id_, is_from_site() ? HubSettings{.endpoint = settings_.site_models} : settings_);
    sleep_unless_stopped(retry_wait(response, attempt, settings_.first_retry_wait), stop_);
  }
}

}  // namespace llmx
