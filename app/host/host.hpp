#pragma once

#include <map>
#include "app/host/storage.hpp"

namespace llmx {

struct FileQuestion {
  bool saves = false;
  fs::path suggestion;   // a folder and a name
  std::string patterns;  // such as "*.csv *.tsv"
};

/// A running ffmpeg. If it has not ended when this goes, it is stopped.
class VideoEncoder {
 public:
  virtual ~VideoEncoder() = default;
  /// To its standard input. False once it has stopped reading.
  virtual bool send(std::span<const std::byte> bytes) = 0;
  /// Ends its input, and gives its exit status.
  virtual int finish(const std::stop_token& stop) = 0;
  virtual std::string errors() const = 0;
};

/// What a host can do. These are the desktop's; a browser can do none of it.
struct Abilities {
  /// Otherwise no server is reached, and nothing is downloaded, until the user has agreed.
  bool downloads_unasked = true;
  /// The user's own, which other programs can read.
  bool has_folders = true;
  bool writes_pdf_and_films = true;
  bool chooses_monitor = true;
  /// Otherwise it is the site that links lead to.
  bool links_elsewhere = true;
  /// Whether the app's own file dialog is an alternative to the system's.
  bool has_two_file_dialogs = false;
};

constexpr Abilities kBrowserAbilities{false, false, false, false, false};

/// All that the app asks of the system that it runs on, apart from its window. Any thread may call it.
class Host {
 public:
  virtual ~Host() = default;

  virtual Abilities abilities() const = 0;
  virtual const Storage& storage() const = 0;
  /// Asks for a tick soon, since a job has something new.
  virtual void wake() const = 0;
  /// Waits for the system's own dialog. Gives an empty path if the user cancelled, and none if there is no such dialog.
  virtual std::optional<fs::path> ask_for_file(const FileQuestion& question, const std::stop_token& stop) const = 0;
  /// Gives the user a file that was just written where ask_for_file said, and says where they will find it.
  virtual std::string deliver(const fs::path& path) const { return path.string(); }
  /// The lesson's files in that language, by name, as far as they are not built in. None while they are on their way.
  virtual std::optional<std::map<std::string, std::string>> translation(const std::string& /*language*/) const {
    return std::map<std::string, std::string>();
  }
  /// For when the jobs have come to rest.
  virtual void release_spare_memory() const {}
  /// Throws an Error that says what to install, unless films can be made.
  virtual void require_video_encoder() const = 0;
  virtual std::unique_ptr<VideoEncoder> start_video_encoder(const std::vector<std::string>& arguments) const = 0;
};

}  // namespace llmx
