// Through the browser's fetch, which always follows redirects and shows only the last answer.
#include "core/base/http.hpp"

#include "core/base/error.hpp"
#include "core/base/web/page.hpp"

namespace llmx::http {
namespace {

class Transfer {
 public:
  Transfer(const Request& request, const char* method, std::uint64_t from) : stop_(request.stop) {
    try {
      const Json answer =
          ask_page("startTransfer", {{"url", request.url}, {"method", method}, {"from", from}}, {}, stop_);
      id_ = answer["id"];
      response.status = answer["status"];
      response.headers = answer["headers"];
    } catch (const Error& error) {
      response = {.failure = error.what(), .unreachable = true};
    }
  }
  ~Transfer() { tell_page("endTransfer", id_); }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  /// Gives how many bytes it filled: none at the end, and after a failure.
  std::size_t read(std::span<char> into) {
    throw_if_cancelled(stop_);
    try {
      return ask_page("readTransfer", id_, std::as_bytes(into), stop_);
    } catch (const Error& error) {
      response.failure = error.what();
      return 0;
    }
  }

  Response response;

 private:
  std::stop_token stop_;
  int id_ = 0;
};

}  // namespace

Response head(const Request& request) { return Transfer(request, "HEAD", 0).response; }

Response get(const Request& request, std::uint64_t from,
             const std::function<void(std::uint64_t position, std::string_view piece)>& receive) {
  Transfer transfer(request, "GET", from);
  if (transfer.response.status != 200 && transfer.response.status != 206) return transfer.response;
  std::vector<char> piece(std::size_t{1} << 20U);
  std::uint64_t position = transfer.response.status == 206 ? from : 0;
  while (const std::size_t size = transfer.read(piece)) {
    receive(position, {piece.data(), size});
    position += size;
  }
  return transfer.response;
}

}  // namespace llmx::http
