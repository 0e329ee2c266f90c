#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

namespace llmx {

namespace fs = std::filesystem;

/// False too when the path cannot be examined.
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
void make_folders(const fs::path& path);
/// In lower case, without its dot.
std::string extension_of(const fs::path& path);

/// Without . and .. in it. Unlike fs::absolute, it keeps the server of a Windows network path.
fs::path absolute_path(const fs::path& path);
/// The same, with the links followed as far as it exists, and no separator at its end.
fs::path resolved_path(const fs::path& path);
/// The name under which a File reads the standard input.
fs::path standard_input();
/// Replaces a file or an empty folder at `to`. Messages use `label`, if given.
void move_into_place(const fs::path& from, const fs::path& to, const fs::path& label = {});

/// An open file. Threads may read and write different parts at once. Every failure is an Error that names the file.
class File {
 public:
  enum class Mode : std::uint8_t { read, update };

  /// `update` creates a missing file and keeps the contents of an existing one. Messages use `label`, if given.
  File(const fs::path& path, Mode mode, const fs::path& label = {});
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  const std::string& name() const { return name_; }
  std::uint64_t size() const;
  void read(std::uint64_t offset, std::span<std::byte> into) const;
  /// The whole file, read-only and with no copy, or null where the system cannot do that. Touching a part that has
  /// since been cut off the file is a fault, such as SIGBUS.
  std::shared_ptr<const std::byte> map() const;
  /// From the start to the end, so that it works on a pipe too. Refuses more than `limit` bytes.
  std::string read_all(std::size_t limit) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void truncate(std::uint64_t size) const;
  void sync() const;
  /// Waits until no other process holds this file's lock. It is released on closing.
  void lock(const std::stop_token& stop) const;
  /// False if the lock is held elsewhere. A file system without locks gives true.
  bool try_lock() const;
  /// Not every system can rename or remove a file that is open.
  void close();

 private:
  std::string name_;
  int descriptor_;
};

/// What a file must survive. Surviving a power cut means waiting for the disk.
enum class Durability : std::uint8_t { process, power_cut };

/// The hidden name under which this thread makes the file or folder `path`. Its maker locks it. Whatever a killed
/// program left in that folder under such a name is removed.
fs::path prepare_partial_path(const fs::path& path);

/// A file that appears under its name whole, on commit(), or not at all.
class AtomicFile {
 public:
  explicit AtomicFile(const fs::path& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::uint64_t offset, std::span<const std::byte> bytes) const { file_.write(offset, bytes); }
  void write(std::string_view text) const { write(0, std::as_bytes(std::span(text))); }
  /// For another program to write into.
  const fs::path& partial_path() const { return partial_; }
  void commit(Durability durability = Durability::power_cut);

 private:
  fs::path path_, partial_;
  File file_;
};

void write_atomically(const fs::path& path, std::string_view contents, Durability durability = Durability::power_cut);

}  // namespace llmx
