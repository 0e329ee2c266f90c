#pragma once

#include <windows.h>

#include <algorithm>
#include <string>

/// Between our UTF-8 and Windows' UTF-16. What is not valid becomes U+FFFD.
namespace llmx {

inline std::wstring to_wide(const std::string& text) {
  const int size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

inline std::string from_wide(const std::wstring& wide) {
  const int size = static_cast<int>(wide.size());
  std::string text(3 * wide.size(), '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), size, text.data(), 3 * size, nullptr, nullptr));
  return text;
}

/// For the calls that fill a buffer and give its length, or the room that they need: `fill(buffer, room)`.
std::wstring filled_text(const auto& fill) {
  std::wstring text(fill(nullptr, 0), L'\0');
  text.resize(std::min<std::size_t>(text.size(), fill(text.data(), static_cast<DWORD>(text.size()))));
  return text;
}

}  // namespace llmx
