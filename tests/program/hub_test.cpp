#include "core/families/hub.hpp"
#include <sys/resource.h>
#include <csignal>
#include "core/base/error.hpp"
#include "core/families/open_model.hpp"
#include "tests/program/desktop.hpp"
#include "tests/program/local_hub.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("hub");

TEST_CASE_FIXTURE(Machine, "checksums equal the published ones") {
  write_atomically(folder / "abc", "abc");
  write_atomically(folder / "empty", "");
  CHECK(sha256(File(folder / "abc", File::Mode::read), {}) ==
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(git_blob_sha1(File(folder / "empty", File::Mode::read), {}) == "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391");
}

TEST_CASE_FIXTURE(LocalHub, "a model downloads into the Hugging Face layout, and then needs no network") {
  CHECK(open_model("acme/tiny", {settings}, compute).config().heads == 3);
  const fs::path cached = settings.cache / "models--acme--tiny";
  CHECK(read_bytes(cached / "refs/main") == commit);
  CHECK(fs::read_symlink(cached / "snapshots" / commit / "model.safetensors") == "../../blobs/" + weights_checksum);
  CHECK_FALSE(token_leaked);

  requests = 0;
  CHECK(open_model("acme/tiny", {settings}, compute).config().heads == 3);
  CHECK(requests == 0);
}

TEST_CASE_FIXTURE(LocalHub, "a download survives a busy server and dropped connections") {
  busy_replies = 2;
  drops = 3;
  SUBCASE("by resuming") {}
  SUBCASE("by starting over, where the server cannot resume") { ignores_ranges = true; }
  CHECK(fetch_weights() == weights);
  CHECK(resumes == 3);
}

TEST_CASE_FIXTURE(LocalHub, "a cancelled download leaves nothing that looks whole, and resumes") {
  drops = 1;
  std::stop_source stop;
  const auto cancel_on_first_bytes = [&](const Progress& progress) {
    if (progress.done > 0) stop.request_stop();
  };
  CHECK_THROWS_AS(fetch_weights(cancel_on_first_bytes, stop.get_token()), Cancelled);
  CHECK_FALSE(fs::exists(blob()));
  REQUIRE(fs::file_size(partial()) > 0);

  SUBCASE("from what it had") {}
  SUBCASE("from the start, if that was damaged") { write_atomically(partial(), "damaged"); }
  CHECK(fetch_weights() == weights);
  CHECK(resumes == 1);
}

TEST_CASE_FIXTURE(LocalHub, "a second copy of the program waits for the first, and takes over if that is killed") {
  drops = 1;
  stalls = true;
  Process first = start_program();
  REQUIRE(eventually([&] { return is_file(partial()) && fs::file_size(partial()) > 0; }));
  const int asked = requests;
  Process second = start_program();
  REQUIRE(eventually([&] { return requests >= asked + 2; }));
  CHECK(transfers == 1);
  CHECK_FALSE(fs::exists(blob()));
  CHECK(list_cached_models(settings).empty());
  SUBCASE("killed") {
    first.signal(SIGKILL);
    CHECK(first.wait().status == 128 + SIGKILL);
  }
  SUBCASE("left to finish") {
    stalls = false;
    CHECK(first.wait().status == 0);
  }
  CHECK(second.wait().status == 0);
  CHECK(read_bytes(blob()) == weights);
  CHECK(transfers == 2);
  CHECK(resumes == 1);
}

TEST_CASE_FIXTURE(LocalHub, "a disk that takes no more is named, and the download resumes once it does") {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{weights.size() / 3, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  const std::string complaint = error_of([&] { fetch_weights(); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  CHECK_HAS(complaint, "Cannot write");
  CHECK_FALSE(fs::exists(blob()));
  CHECK(fetch_weights() == weights);
  CHECK(resumes == 1);
}

TEST_CASE_FIXTURE(LocalHub, "a 429 is waited out for as long as it asks") {
  busy_replies = 1;
  asks_to_wait = true;
  const auto start = std::chrono::steady_clock::now();
  CHECK(fetch_weights() == weights);
  CHECK(std::chrono::steady_clock::now() - start >= std::chrono::seconds(1));
}

TEST_CASE_FIXTURE(LocalHub, "the size is known before a download, and the cache lists the model after it") {
  std::vector<std::pair<std::uint64_t, int>> announced;
  const OpenOptions options{.hub = settings,
                            .before_download = [&](std::uint64_t bytes) { announced.emplace_back(bytes, transfers); }};
  open_model("acme/tiny", options, compute);
  open_model("acme/tiny", options, compute);
  CHECK(announced == decltype(announced){{weights.size(), 0}, {0, 1}});
  CHECK(list_cached_models(settings) == std::vector<CachedModel>{{"acme/tiny", weights.size()}});
}

TEST_CASE_FIXTURE(LocalHub, "the window gives a typed model's size, and downloads it only when told to") {
  Desktop desktop;
  desktop.environment.merge(Environment{{"HF_ENDPOINT", settings.endpoint}, {"HF_TOKEN", settings.token}});
  desktop.environment["HF_HUB_OFFLINE"] = "";
  if (!desktop.open({"--model", fixture("sandbox-v1"), "--text", "the key"})) return;
  desktop.choose_model("acme/tiny");
  desktop.shows([](const Json& now) { return now["controls"].contains("banner/download"); });
  CHECK(transfers == 0);
  desktop.click("banner/download");
  desktop.shows([](const Json& now) { return now["model"] == "acme/tiny"; });
  CHECK(transfers == 1);
}

TEST_CASE_FIXTURE(LocalHub, "failures name their cause") {
  SUBCASE("a wrong checksum") {
    weights.back() ^= 1;
    CHECK_REFUSED(fetch_weights(), "checksum is wrong");
    CHECK_FALSE(fs::exists(blob()));
    CHECK_FALSE(fs::exists(partial()));
  }
  SUBCASE("a commit that would lead out of the cache") {
    commit = "../../outside";
    CHECK_REFUSED(fetch_weights(), "no commit or checksum");
  }
  SUBCASE("an unknown model") { CHECK_REFUSED(open_model("acme/absent", {settings}, compute), "Check the spelling"); }
  SUBCASE("a gated model") {
    settings.token.clear();
    CHECK_REFUSED(fetch_weights(), "accept its licence");
    CHECK_REFUSED(fetch_weights(), "HF_TOKEN");
  }
  SUBCASE("a server that stays busy") {
    busy_replies = 100;
    CHECK_REFUSED(fetch_weights(), "HTTP 429");
  }
  SUBCASE("offline mode") {
    settings.offline = true;
    CHECK_REFUSED(fetch_weights(), "HF_HUB_OFFLINE");
    CHECK(requests == 0);
  }
  SUBCASE("no network") {
    server.stop();
    listener.join();
    CHECK_REFUSED(fetch_weights(), "Check the network");
  }
}

TEST_CASE("ids that could lead out of the cache are not ids") {
  for (const char* id : {"gpt2", "openai-community/gpt2", "a_b/c.d-1"}) CHECK(is_hub_id(id));
  for (const char* id : {"", "/", "a/", "../a", "a/..", "a/b/c", "a b", "a?x=1", "./a"}) CHECK_FALSE(is_hub_id(id));
}

TEST_SUITE_END();
