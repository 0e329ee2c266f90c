#pragma once

#include "app/state/words.hpp"
#include "core/base/file.hpp"

namespace llmx {

/// The built-in words, with those of a teacher's files in their place. Throws an Error that names the file and line of
/// a mistake.
Words read_lesson_folder(const fs::path& folder, const std::string& encoding = {});

}  // namespace llmx
