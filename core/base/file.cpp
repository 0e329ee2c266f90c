#include "core/base/file.hpp"

#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <system_error>
#include <thread>

#include "core/base/error.hpp"
#include "core/base/platform.hpp"
#include "core/base/system.hpp"
#include "core/base/system_file.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

[[noreturn]] void fail(std::string_view verb, const std::string& name, int code = errno) {
  const std::string reason = code == EBUSY ? "another program is using it" : std::generic_category().message(code);
  throw Error("Cannot {} {}: {}. {}", verb, name, reason, file_advice(code));
}

/// Follows a link, so that the file is replaced and the link stays; refuses to replace a device or a folder.
fs::path replaceable(const fs::path& path) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return path;
  if (!is_file(path)) throw Error("Cannot write {}: it is not an ordinary file. Give a file name.", path.string());
  return resolved_path(path);
}

/// Whether it is a partial file whose thread has gone. The lock speaks for a maker on another machine.
bool is_abandoned(const fs::path& path) {
  if (path.extension() != ".partial" || !path.filename().string().starts_with('.')) return false;
  const std::string number = path.stem().extension().string();
  const char* end = number.data() + number.size();
  long thread = 0;
  if (number.empty() || std::from_chars(number.data() + 1, end, thread).ptr != end || thread <= 0) return false;
  if (may_be_writing(thread, path) || (!is_file(path) && !is_folder(path))) return false;
  try {
    return File(path, File::Mode::read).try_lock();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

void make_folders(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("create the folder", path.string(), error.default_error_condition().value());
}

std::string extension_of(const fs::path& path) {
  return path.has_extension() ? utf8::to_lower(path.extension().string().substr(1)) : "";
}

void move_into_place(const fs::path& from, const fs::path& to, const fs::path& label) {
  const std::string name = (label.empty() ? to : label).string();
  if (!system_file::rename(from, to)) fail("write", name);
}

File::File(const fs::path& path, Mode mode, const fs::path& label)
    : name_((label.empty() ? path : label).string()), descriptor_(system_file::open(path, mode)) {
  if (descriptor_ < 0) fail(mode == Mode::read ? "read" : "write", name_);
}

File::~File() { close(); }

void File::close() {
  if (descriptor_ >= 0) system_file::close(std::exchange(descriptor_, -1));
}

std::uint64_t File::size() const {
  const std::int64_t bytes = system_file::size(descriptor_);
  if (bytes < 0) fail("read", name_);
  return bytes;
}

void File::read(std::uint64_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const std::int64_t count = system_file::read(descriptor_, offset, into);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("read", name_);
    if (count == 0) throw Error("{} ends too early. Copy or download it again.", name_);
    into = into.subspan(count);
    offset += count;
  }
}

std::shared_ptr<const std::byte> File::map() const { return system_file::map(descriptor_, size()); }

std::string File::read_all(std::size_t limit) const {
  std::string contents;
  std::array<char, 65536> chunk{};
  const bool is_known_too_large = size() > limit;  // a pipe has no size
  while (!is_known_too_large && contents.size() <= limit) {
    const std::int64_t count =
        system_file::read(descriptor_, contents.size(), std::as_writable_bytes(std::span(chunk)));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("read", name_);
    if (count == 0) return contents;
    contents.append(chunk.data(), count);
  }
  throw Error("{} is larger than the limit of {} MiB for such a file. Check that it is the right one.", name_,
              limit >> 20U);
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const std::int64_t count = system_file::write(descriptor_, offset, bytes);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("write", name_);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void File::truncate(std::uint64_t size) const {
  if (!system_file::truncate(descriptor_, size)) fail("write", name_);
}

void File::sync() const {
  if (!system_file::sync(descriptor_)) fail("write", name_);
}

bool File::try_lock() const { return system_file::try_lock(descriptor_, name_); }

void File::lock(const std::stop_token& stop) const {
  while (!try_lock()) {
    throw_if_cancelled(stop);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

fs::path prepare_partial_path(const fs::path& path) {
  const fs::path folder = path.parent_path();
  std::error_code error;
  for (fs::directory_iterator item(folder / ".", error); item != fs::directory_iterator(); item.increment(error)) {
    if (is_abandoned(item->path())) fs::remove_all(item->path(), error);
  }
  return folder / fmt::format(".{:.100}.{}.partial", path.filename().string(), thread_number());
}

AtomicFile::AtomicFile(const fs::path& path)
    : path_(replaceable(path)), partial_(prepare_partial_path(path_)), file_(partial_, File::Mode::update, path) {
  file_.try_lock();
  file_.truncate(0);
}

AtomicFile::~AtomicFile() {
  file_.close();
  std::error_code ignored;
  fs::remove(partial_, ignored);
}

void AtomicFile::commit(Durability durability) {
  if (durability == Durability::power_cut) file_.sync();
  file_.close();
  move_into_place(partial_, path_, file_.name());
}

void write_atomically(const fs::path& path, std::string_view contents, Durability durability) {
  AtomicFile file(path);
  file.write(contents);
  file.commit(durability);
}

}  // namespace llmx
