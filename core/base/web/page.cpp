#include "core/base/web/page.hpp"

#include "core/base/error.hpp"
#include "core/base/platform.hpp"

// In page.js. Each runs later, on the page's thread, in the order of the calls.
extern "C" {
void llmx_ask_page(const char* request, const std::byte* bytes, std::size_t size, std::atomic<int>* reply);
void llmx_abort_on_page(std::atomic<int>* reply);
void llmx_wake_page();
}

namespace llmx {

Json ask_page(const char* function, const Json& argument, std::span<const std::byte> bytes,
              const std::stop_token& stop) {
  const std::string request = Json::array({function, argument}).dump(-1, ' ', false, Json::error_handler_t::replace);
  std::atomic<int> reply = 0;  // becomes the address of a text
  llmx_ask_page(request.c_str(), bytes.data(), bytes.size(), &reply);
  const std::stop_callback abort(stop, [&] { llmx_abort_on_page(&reply); });
  sleep_while(reply, 0);

  const std::unique_ptr<char, decltype(&std::free)> text(std::bit_cast<char*>(reply.load()), &std::free);
  Json answer = Json::parse(text.get());
  if (!answer.contains("error")) return std::move(answer["value"]);
  throw_if_cancelled(stop);
  throw Error("{}", answer["error"].get<std::string>());
}

bool tell_page(const char* function, int argument) noexcept {
  try {
    ask_page(function, argument);
    return true;
  } catch (...) {
    return false;
  }
}

void wake_page() { llmx_wake_page(); }

}  // namespace llmx
