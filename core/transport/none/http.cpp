// For a build without libcurl. Models in a folder or in the cache still open.
#include "core/base/http.hpp"

namespace llmx::http {

Response head(const Request& /*request*/) {
  return {.failure = "this copy of the program was built without downloads", .unreachable = true};
}

Response get(const Request& request, std::uint64_t /*from*/,
             const std::function<void(std::uint64_t position, std::string_view piece)>& /*receive*/) {
  return head(request);
}

}  // namespace llmx::http
