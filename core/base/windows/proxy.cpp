// The proxy of Windows' own network settings, which libcurl does not read.
#include "core/base/platform.hpp"
#include "core/base/system.hpp"
#include "core/base/utf8.hpp"
#include "core/base/windows/wide_text.hpp"

#include <winhttp.h>

#include <algorithm>
#include <iterator>
#include <sstream>
#include <vector>

namespace llmx {
namespace {

/// Frees a text that WinHTTP gave.
std::string taken_text(wchar_t* text) {
  const std::unique_ptr<void, decltype(&GlobalFree)> owner(text, &GlobalFree);
  return text != nullptr ? from_wide(text) : "";
}

std::vector<std::string> entries_of(std::string list) {
  std::ranges::replace(list, ';', ' ');
  std::istringstream words(utf8::to_lower(list));
  return {std::istream_iterator<std::string>(words), {}};
}

/// From "host:port", or from such as "http=one:80;https=other:80".
std::optional<std::string> proxy_for(const std::string& url, const std::string& list) {
  const std::string prefix = url.substr(0, url.find(':')) + "=";
  for (const std::string& entry : entries_of(list)) {
    if (entry.starts_with(prefix)) return entry.substr(prefix.size());
    if (entry.find('=') == std::string::npos) return entry;
  }
  return std::nullopt;
}

/// What the network's script says, which is empty for "no proxy". None if there is no script.
std::optional<std::string> ask_script(const std::string& url, const std::string& script, bool detects) {
  if (script.empty() && !detects) return std::nullopt;
  const std::unique_ptr<void, decltype(&WinHttpCloseHandle)> session(
      WinHttpOpen(L"llm-explorer", WINHTTP_ACCESS_TYPE_NO_PROXY, nullptr, nullptr, 0), &WinHttpCloseHandle);
  constexpr int kMilliseconds = 3000;
  WinHttpSetTimeouts(session.get(), kMilliseconds, kMilliseconds, kMilliseconds, kMilliseconds);
  const std::wstring address = to_wide(script);
  WINHTTP_AUTOPROXY_OPTIONS options{};
  if (script.empty()) {
    options.dwFlags = WINHTTP_AUTOPROXY_AUTO_DETECT;
    options.dwAutoDetectFlags = WINHTTP_AUTO_DETECT_TYPE_DHCP | WINHTTP_AUTO_DETECT_TYPE_DNS_A;
  } else {
    options.dwFlags = WINHTTP_AUTOPROXY_CONFIG_URL;
    options.lpszAutoConfigUrl = address.c_str();
  }
  WINHTTP_PROXY_INFO answer{};
  const auto ask = [&] {
    return WinHttpGetProxyForUrl(session.get(), to_wide(url).c_str(), &options, &answer) != FALSE;
  };
  // Windows remembers its search for the script only if no login is offered, so that comes second.
  if (!ask()) {
    options.fAutoLogonIfChallenged = TRUE;
    if (GetLastError() != ERROR_WINHTTP_LOGIN_FAILURE || !ask()) return std::nullopt;
  }
  taken_text(answer.lpszProxyBypass);
  return taken_text(answer.lpszProxy);
}

std::string host_of(const std::string& url) {
  const std::wstring wide = to_wide(url);
  URL_COMPONENTS parts{.dwStructSize = sizeof parts, .dwHostNameLength = 1};
  if (WinHttpCrackUrl(wide.c_str(), 0, 0, &parts) == FALSE) return "";
  return utf8::to_lower(from_wide({parts.lpszHostName, parts.dwHostNameLength}));
}

}  // namespace

std::optional<std::string> system_proxy(const std::string& url) {
  const std::string host = host_of(url);
  WINHTTP_CURRENT_USER_IE_PROXY_CONFIG settings{};
  if (host == "localhost" || host == "127.0.0.1" || WinHttpGetIEProxyConfigForCurrentUser(&settings) == FALSE)
    return std::nullopt;
  const std::string proxies = taken_text(settings.lpszProxy);
  const std::string exceptions = taken_text(settings.lpszProxyBypass);
  if (const auto answer = ask_script(url, taken_text(settings.lpszAutoConfigUrl), settings.fAutoDetect != FALSE))
    return proxy_for(url, *answer);
  const bool is_excepted = std::ranges::any_of(entries_of(exceptions), [&](const std::string& pattern) {
    return pattern == "<local>" ? host.find('.') == std::string::npos : matches_pattern(pattern, host);
  });
  return is_excepted ? std::nullopt : proxy_for(url, proxies);
}

}  // namespace llmx
