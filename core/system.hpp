#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// What the library asks of the operating system, apart from files.
namespace llmx {

const char* app_version();

int usable_cores();

/// Throws an Error that names `purpose` when `bytes` more would not fit in memory.
void require_memory(double bytes, std::string_view purpose);

/// Asks for huge pages, which make streaming through weights cheaper.
void advise_huge_pages(void* memory, std::size_t bytes);

/// Empty variables count as unset.
std::optional<std::string> environment_variable(const char* name);

/// XDG_CACHE_HOME, else ~/.cache.
std::filesystem::path user_cache_folder();

/// XDG_STATE_HOME, else ~/.local/state.
std::filesystem::path user_state_folder();

/// Replaces a leading ~ by the home folder.
std::filesystem::path expand_home(const std::string& path);

}  // namespace llmx
