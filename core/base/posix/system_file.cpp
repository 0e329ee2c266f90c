#include "core/base/system_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace llmx {

fs::path standard_input() { return "/dev/stdin"; }

fs::path absolute_path(const fs::path& path) {
  std::error_code ignored;
  fs::path whole;
  for (const fs::path& part : fs::absolute(path)) {
    if (part == "..") {
      // After a link, .. leads to the folder that holds the link's target.
      whole = (fs::is_symlink(whole, ignored) ? resolved_path(whole) : whole).parent_path();
    } else if (part != ".") {
      whole /= part;
    }
  }
  return whole;
}

fs::path resolved_path(const fs::path& path) {
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  if (error) resolved = fs::absolute(path).lexically_normal();
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

namespace system_file {

int open(const fs::path& path, File::Mode mode) {
  return ::open(path.c_str(), O_CLOEXEC | (mode == File::Mode::read ? O_RDONLY : O_RDWR | O_CREAT), 0666);
}

void close(int file) { ::close(file); }

std::int64_t size(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 ? status.st_size : -1;
}

std::int64_t read(int file, std::uint64_t offset, std::span<std::byte> into) {
  const ssize_t count = pread(file, into.data(), into.size(), static_cast<off_t>(offset));
  return count < 0 && errno == ESPIPE ? ::read(file, into.data(), into.size()) : count;
}

std::int64_t write(int file, std::uint64_t offset, std::span<const std::byte> bytes) {
  return pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
}

bool truncate(int file, std::uint64_t size) { return ftruncate(file, static_cast<off_t>(size)) == 0; }

bool sync(int file) { return fsync(file) == 0; }

bool try_lock(int file, const std::string& /*name*/) {
  return flock(file, LOCK_EX | LOCK_NB) == 0 || (errno != EWOULDBLOCK && errno != EINTR);
}

std::shared_ptr<const std::byte> map(int file, std::size_t size) {
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (start == MAP_FAILED) return nullptr;
  return {static_cast<const std::byte*>(start), [start, size](const std::byte*) { munmap(start, size); }};
}

bool rename(const fs::path& from, const fs::path& to) { return ::rename(from.c_str(), to.c_str()) == 0; }

}  // namespace system_file
}  // namespace llmx
