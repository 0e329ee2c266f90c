#pragma once

#include "core/io/file.hpp"

namespace llmx {

constexpr std::size_t kTextFileLimit = std::size_t{16} << 20U;

/// Text as editors save it (UTF-8, UTF-16 or Windows-1252; a byte-order mark; any line ends) as UTF-8 with \n.
std::string read_text_file(const fs::path& path, std::size_t limit = kTextFileLimit);

}  // namespace llmx
