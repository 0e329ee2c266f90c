#include "core/base/http.hpp"

namespace llmx::http {

std::string Response::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

}  // namespace llmx::http
