#include "core/base/http.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <exception>
#include <memory>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/platform.hpp"
#include "core/base/system.hpp"

namespace llmx::http {
namespace {

using Receiver = std::function<void(std::uint64_t, std::string_view)>;

class Transfer {
 public:
  explicit Transfer(const Request& request) : stop_(request.stop) {
    if (!curl_) throw Error("libcurl could not start. Check the installation.");
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, "llm-explorer");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // cancelling does not wait for a name lookup
    set(CURLOPT_CONNECTTIMEOUT, 10L);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, 30L);
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFOFUNCTION, &Transfer::on_tick);
    set(CURLOPT_XFERINFODATA, this);
    if (!request.bearer_token.empty()) {
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, request.bearer_token.c_str());
    }
    choose_certificates();
    choose_proxy(request.url);
  }

  Response head() {
    set(CURLOPT_NOBODY, 1L);
    return perform();
  }

  Response get(std::uint64_t from, const Receiver& receive) {
    from_ = from;
    receive_ = &receive;
    if (from > 0) set(CURLOPT_RANGE, fmt::format("{}-", from).c_str());
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_BUFFERSIZE, 512L * 1024);
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_body);
    set(CURLOPT_WRITEDATA, this);
    return perform();
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(curl_.get(), option, value);
  }

  void choose_certificates() {
    // libcurl's own list is where it was built. An unpacked archive has no such place, and trusts what the system does.
    char* built_in = nullptr;
    curl_easy_getinfo(curl_.get(), CURLINFO_CAINFO, &built_in);
    if (const auto bundle = built_in != nullptr && is_file(built_in) ? std::nullopt : system_certificates()) {
      set(CURLOPT_CAINFO, bundle->string().c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    // Later names win. libcurl reads the proxy variables itself, but not these.
    for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
      if (const auto bundle = environment_variable(name)) set(CURLOPT_CAINFO, bundle->c_str());
    }
    if (const auto folder = environment_variable("SSL_CERT_DIR")) set(CURLOPT_CAPATH, folder->c_str());
    // As browsers do, since a campus's own certificates often name no list of revoked ones.
    set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_REVOKE_BEST_EFFORT});
  }

  /// The environment's proxy comes before the system's.
  void choose_proxy(const std::string& url) {
    if (environment_variable(url.starts_with("https") ? "https_proxy" : "http_proxy") ||
        environment_variable("all_proxy"))
      return;
    const auto proxy = system_proxy(url);
    if (!proxy) return;
    set(CURLOPT_PROXY, proxy->c_str());
    set(CURLOPT_PROXYAUTH, CURLAUTH_NEGOTIATE | CURLAUTH_NTLM);
    set(CURLOPT_PROXYUSERPWD, ":");  // whoever is logged in
  }

  long status() const {
    long code = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  static int on_tick(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<Transfer*>(self)->stop_.stop_requested() ? 1 : 0;
  }

  static std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    Transfer& transfer = *static_cast<Transfer*>(self);
    const long status = transfer.status();
    if (status != 200 && status != 206) return size;
    try {
      (*transfer.receive_)((status == 206 ? transfer.from_ : 0) + transfer.received_, {data, size});
      transfer.received_ += size;
      return size;
    } catch (...) {  // an exception must not cross libcurl
      transfer.thrown_ = std::current_exception();
      return CURL_WRITEFUNC_ERROR;
    }
  }

  Response perform() {
    const CURLcode code = curl_easy_perform(curl_.get());
    if (thrown_) std::rethrow_exception(thrown_);
    throw_if_cancelled(stop_);

    Response response;
    response.status = status();
    if (code != CURLE_OK) response.failure = curl_easy_strerror(code);
    response.unreachable = code != CURLE_OK && response.status == 0 && code != CURLE_GOT_NOTHING &&
                           code != CURLE_RECV_ERROR && code != CURLE_SEND_ERROR;
    char* redirect = nullptr;
    curl_easy_getinfo(curl_.get(), CURLINFO_REDIRECT_URL, &redirect);
    if (redirect != nullptr) response.redirect = redirect;
    for (curl_header* header = nullptr; (header = curl_easy_nextheader(curl_.get(), CURLH_HEADER, -1, header));) {
      std::string name = header->name;
      std::ranges::transform(name, name.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
      response.headers[name] = header->value;
    }
    return response;
  }

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), &curl_easy_cleanup};
  std::stop_token stop_;
  const Receiver* receive_ = nullptr;
  std::uint64_t from_ = 0, received_ = 0;
  std::exception_ptr thrown_;
};

}  // namespace

Response head(const Request& request) { return Transfer(request).head(); }

Response get(const Request& request, std::uint64_t from, const Receiver& receive) {
  return Transfer(request).get(from, receive);
}

}  // namespace llmx::http
