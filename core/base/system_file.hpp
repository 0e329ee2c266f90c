#pragma once

#include "core/base/file.hpp"

/// Each system's calls behind File. A failure gives -1 or false, and sets errno; EBUSY means that another program holds
/// the file.
namespace llmx::system_file {

int open(const fs::path& path, File::Mode mode);
void close(int file);
std::int64_t size(int file);
/// The number of bytes, which may be fewer than asked for, and 0 at the end. A pipe ignores the offset.
std::int64_t read(int file, std::uint64_t offset, std::span<std::byte> into);
std::int64_t write(int file, std::uint64_t offset, std::span<const std::byte> bytes);
bool truncate(int file, std::uint64_t size);
bool sync(int file);
/// As File's own. Where a lock bars other writers, only that of a file named *.lock does.
bool try_lock(int file, const std::string& name);
std::shared_ptr<const std::byte> map(int file, std::size_t size);

/// Replaces a file or an empty folder at `to`.
bool rename(const fs::path& from, const fs::path& to);

}  // namespace llmx::system_file
