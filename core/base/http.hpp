#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>

/// The interface for downloads. A build links one of the implementations in core/transport/.
namespace llmx::http {

struct Response {
  long status = 0;
  std::map<std::string, std::string> headers;  // names in lower case
  std::string redirect;                        // where a redirect that was not followed leads
  std::string failure;                         // why the transfer broke off, if it did
  bool unreachable = false;                    // no server answered at all

  std::string header(const std::string& name) const;
};

struct Request {
  std::string url;
  std::string bearer_token;  // never sent on to another host
  std::stop_token stop;
};

/// Does not follow redirects.
Response head(const Request& request);

/// Follows redirects, and hands over the body of a 200 or a 206 with the position of each piece in the file.
/// A server that ignores `from` starts again at position 0.
Response get(const Request& request, std::uint64_t from,
             const std::function<void(std::uint64_t position, std::string_view piece)>& receive);

}  // namespace llmx::http

namespace llmx {

/// Leaves only letters, digits and - . _ ~ as they are.
std::string percent_encoded(std::string_view text);
/// As a form's value: + is a space, and a % that starts no byte stays.
std::string percent_decoded(std::string_view text);

}  // namespace llmx
