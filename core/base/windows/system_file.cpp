#include "core/base/system_file.hpp"

#include <cerrno>

#include "core/base/windows/wide_text.hpp"

namespace llmx {
namespace {

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr std::size_t kMostBytesAtOnce = std::size_t{1} << 26U;

// Windows promises that a handle fits in 32 bits.
int as_number(HANDLE handle) { return HandleToLong(handle); }
HANDLE as_handle(int file) { return LongToHandle(file); }

int errno_of(DWORD error) {
  switch (error) {
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE: return EBUSY;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case ERROR_DISK_QUOTA_EXCEEDED: return ENOSPC;
    case ERROR_INVALID_FUNCTION: return EISDIR;  // from reading a folder
    case ERROR_INVALID_NAME: return EINVAL;
    default: break;
  }
  const std::error_condition general = std::system_category().default_error_condition(static_cast<int>(error));
  return general.category() == std::generic_category() ? general.value() : EIO;
}

bool succeeded(BOOL result) {
  if (result == FALSE) errno = errno_of(GetLastError());
  return result != FALSE;
}

OVERLAPPED starting_at(std::uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return place;
}

/// Replacing a file that is open is "access denied", as it is for lack of permission.
bool is_held_open(const fs::path& path) {
  HANDLE alone = CreateFileW(path.c_str(), DELETE, 0, nullptr, OPEN_EXISTING, 0, nullptr);
  if (alone == INVALID_HANDLE_VALUE) return GetLastError() == ERROR_SHARING_VIOLATION;
  CloseHandle(alone);
  return false;
}

}  // namespace

fs::path standard_input() { return "<stdin>"; }  // which no file can be called

fs::path absolute_path(const fs::path& path) {
  const std::wstring whole =
      filled_text([&](wchar_t* text, DWORD room) { return GetFullPathNameW(path.c_str(), room, text, nullptr); });
  return whole.empty() ? path : fs::path(whole);
}

fs::path resolved_path(const fs::path& path) {
  fs::path named = absolute_path(path);
  if (!named.has_filename()) named = named.parent_path();
  const DWORD attributes = GetFileAttributesW(named.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) return named;
  HANDLE file = CreateFileW(named.c_str(), 0, kShareAll, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  std::wstring whole =
      filled_text([&](wchar_t* text, DWORD room) { return GetFinalPathNameByHandleW(file, text, room, 0); });
  CloseHandle(file);
  if (whole.starts_with(LR"(\\?\UNC\)")) return whole.erase(2, 6);
  return whole.starts_with(LR"(\\?\)") ? fs::path(whole.substr(4)) : named;
}

namespace system_file {

int open(const fs::path& path, File::Mode mode) {
  HANDLE file = INVALID_HANDLE_VALUE;
  if (path == standard_input()) {
    HANDLE process = GetCurrentProcess();
    const BOOL copied =
        DuplicateHandle(process, GetStdHandle(STD_INPUT_HANDLE), process, &file, 0, FALSE, DUPLICATE_SAME_ACCESS);
    return succeeded(copied) ? as_number(file) : -1;
  }
  if (mode == File::Mode::read) {  // with the flag that lets a folder be opened
    file =
        CreateFileW(path.c_str(), GENERIC_READ, kShareAll, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  } else {
    file = CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, kShareAll, nullptr, OPEN_ALWAYS, 0, nullptr);
  }
  return succeeded(file != INVALID_HANDLE_VALUE) ? as_number(file) : -1;
}

void close(int file) { CloseHandle(as_handle(file)); }

std::int64_t size(int file) {
  if (GetFileType(as_handle(file)) != FILE_TYPE_DISK) return 0;
  LARGE_INTEGER bytes{};
  return succeeded(GetFileSizeEx(as_handle(file), &bytes)) ? bytes.QuadPart : -1;
}

std::int64_t read(int file, std::uint64_t offset, std::span<std::byte> into) {
  OVERLAPPED place = starting_at(offset);
  DWORD count = 0;
  const BOOL result = ReadFile(as_handle(file), into.data(), std::min(into.size(), kMostBytesAtOnce), &count, &place);
  if (result == FALSE && (GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE)) return 0;
  return succeeded(result) ? std::int64_t{count} : -1;
}

std::int64_t write(int file, std::uint64_t offset, std::span<const std::byte> bytes) {
  OVERLAPPED place = starting_at(offset);
  DWORD count = 0;
  const BOOL result =
      WriteFile(as_handle(file), bytes.data(), std::min(bytes.size(), kMostBytesAtOnce), &count, &place);
  return succeeded(result) ? std::int64_t{count} : -1;
}

bool truncate(int file, std::uint64_t size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
  return succeeded(SetFileInformationByHandle(as_handle(file), FileEndOfFileInfo, &end, sizeof end));
}

bool sync(int file) { return succeeded(FlushFileBuffers(as_handle(file))); }

bool try_lock(int file, const std::string& name) {
  // Python's tools lock the first byte. In any other file that would stop ffmpeg, so a byte beyond the end is locked.
  OVERLAPPED place = starting_at(name.ends_with(".lock") ? 0 : std::uint64_t{1} << 62U);
  return LockFileEx(as_handle(file), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) != FALSE ||
         GetLastError() != ERROR_LOCK_VIOLATION;
}

std::shared_ptr<const std::byte> map(int file, std::size_t size) {
  HANDLE mapping = CreateFileMappingW(as_handle(file), nullptr, PAGE_READONLY, 0, 0, nullptr);
  if (mapping == nullptr) return nullptr;
  const void* start = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
  CloseHandle(mapping);
  if (start == nullptr) return nullptr;
  return {static_cast<const std::byte*>(start), &UnmapViewOfFile};
}

bool rename(const fs::path& from, const fs::path& to) {
  if (is_folder(from)) RemoveDirectoryW(to.c_str());
  // A virus scanner or the search index may hold either file for a moment.
  constexpr int kTries = 20;
  for (int tried = 1; !succeeded(MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING)); ++tried) {
    if (errno == EACCES && is_held_open(to)) errno = EBUSY;
    if ((errno != EBUSY && errno != EACCES) || tried == kTries) return false;
    Sleep(5 * tried);
  }
  return true;
}

}  // namespace system_file
}  // namespace llmx
