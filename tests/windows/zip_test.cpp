// The zip for Windows, unpacked as a user would, run under Wine beside Linux's program.
#include <fmt/ranges.h>
#include <pwd.h>
#include <unistd.h>

#include "core/base/system.hpp"
#include "core/math/safetensors.hpp"
#include "tests/program/desktop.hpp"
#include "tests/program/local_hub.hpp"
#include "tests/program/pictures.hpp"

using namespace llmx;
using namespace llmx::testing;

namespace {

/// Wine's drive Z: is the whole of Linux's file system.
std::string on_windows(const fs::path& path) {
  std::string text = "Z:" + path.string();
  std::ranges::replace(text, '/', '\\');
  return text;
}

template <class Number>
Number number_at(const std::string& bytes, std::size_t offset) {
  Number number{};
  std::memcpy(&number, bytes.substr(offset, sizeof number).data(), sizeof number);
  return number;
}

/// `json` and `run` are Linux's program, and the window is Windows'.
struct Unzipped : Desktop {
  Unzipped() {
    REQUIRE_MESSAGE(is_file(zip), "tests/windows/run starts these tests");
    REQUIRE(Process({"unzip", "-q", zip, "-d", home.parent_path()}, {}, folder.path()).wait().status == 0);
    launcher = {"wine", home / "LLM Explorer.exe"};
    // Wine's display is the first that a program of it is given.
    Process({"wineserver", "--kill"}, {}, folder.path()).wait();
    Process({"wineserver", "--wait"}, {}, folder.path()).wait();
    for (const char* name : {"XDG_CACHE_HOME", "XDG_STATE_HOME", "HF_HUB_CACHE", "HF_HOME"}) environment[name] = "";
    for (const fs::path& own : {settings, user / ".cache"}) fs::remove_all(own);
  }

  Process start_in_wine(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "wine");
    return {arguments, environment, folder.path()};
  }

  Finished console(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), home / "llm-explorer.exe");
    return start_in_wine(arguments).wait();
  }

  Json console_json(std::vector<std::string> arguments) const {
    arguments.emplace_back("--json");
    const Finished finished = console(arguments);
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    CHECK(finished.out.find('\r') == std::string::npos);
    return Json::parse(finished.out);
  }

  /// Waits for the system's own dialog of that title, types into it, and presses Enter.
  void answer_dialog(const std::string& title, const std::string& text) const {
    Finished found;
    REQUIRE(eventually([&] {
      found = Process({"xdotool", "search", "--onlyvisible", "--name", title}, environment, folder.path()).wait();
      return found.status == 0;
    }));
    xdotool({"sleep", "1", "windowfocus", std::to_string(std::stoul(found.out)), "sleep", "0.5", "key", "shift+End",
             "type", text});
    xdotool({"key", "Return", "sleep", "0.5"});
    if (!window.empty()) xdotool({"windowfocus", window});
  }

  fs::path zip = environment_variable("LLMX_ZIP").value_or("");
  fs::path home = cache / "Zoë's Übungen 講義" / zip.stem();
  fs::path user =
      fs::path(environment_variable("WINEPREFIX").value_or("")) / "drive_c/users" / getpwuid(getuid())->pw_name;
  fs::path settings = user / "AppData/Roaming/llm-explorer";
};

}  // namespace

TEST_CASE_FIXTURE(Unzipped,
                  "the zip is small, and holds a program with no console, one with, an icon and the licences") {
  CHECK(fs::file_size(zip) < 40'000'000);
  const std::string icon = read_bytes(fs::path(LLMX_SOURCE_DIR) / "packaging/llm-explorer.ico");
  constexpr int kWindowed = 2;
  constexpr int kConsole = 3;
  for (const auto& [name, subsystem] : {std::pair("LLM Explorer.exe", kWindowed), {"llm-explorer.exe", kConsole}}) {
    const std::string program = read_bytes(home / name);
    CHECK(number_at<std::uint16_t>(program, number_at<std::uint32_t>(program, 0x3C) + 92) == subsystem);
    for (const std::string& part :
         {icon.substr(icon.rfind("\x89PNG")), std::string("asInvoker"), std::string("PerMonitorV2")})
      CHECK(program.find(part) != std::string::npos);
  }
  CHECK(is_file(home / "vcruntime140.dll"));  // which Wine has of its own, and Windows may not
  CHECK_HAS(read_bytes(home / "licences/LIST.txt"), "libcurl");
  for (const auto& library : fs::directory_iterator(home / "licences")) CHECK_MESSAGE(!fs::is_empty(library), library);
}

TEST_CASE_FIXTURE(Unzipped, "GPT-2's logits are Linux's, from a text in any script") {
  const fs::path model = cached_model("openai-community/gpt2");
  if (skip_if(model.empty(), "GPT-2 is not in the Hugging Face cache")) return;
  const std::string text = "The \"café\" in 東京 🙂 charges 100% more, and the keys to the cabinet";
  json({"trace", "--model", model, "--text", text, "--only", "logits", "--out", "linux.safetensors"});
  console_json(
      {"trace", "--model", on_windows(model), "--text", text, "--only", "l[o]git?", "--out", "fenêtre.safetensors"});
  const auto logits = [&](const char* name) { return open_safetensors(folder / name).at("logits").read(); };
  const float difference = largest_difference(logits("linux.safetensors"), logits("fenêtre.safetensors"));
  MESSAGE("The largest difference is ", difference);
  CHECK(difference < 1e-3);

  const Finished piped = Process({"sh", "-c", R"(printf %s "$1" | wine "$2" tokenize --model "$3" --file - --json)",
                                  "sh", text, home / "llm-explorer.exe", on_windows(model)},
                                 environment, folder.path())
                             .wait();
  CHECK(piped.out == run({"tokenize", "--model", model, "--text", text, "--json"}).out);
}

TEST_CASE_FIXTURE(Unzipped, "a drag changes the prediction, and the place is kept in the user's application data") {
  if (!open({"--step", "5", "--model", on_windows(fixture("sandbox-v1")), "--text", "the keys near the dog"})) return;
  const std::string head = screen["head"].dump();
  const std::string before = text("prediction0/value");
  drag("gain" + head, 0.5, 0);
  shows([&](const Json& now) { return now["gains"] == Json{{"0." + head, 0}}; });
  const Json damped = json(
      {"predict", "--model", fixture("sandbox-v1"), "--text", screen["text"], "--damp", "0." + head + "=0"})["top"][0];
  CHECK(text("prediction0/value") != before);
  CHECK(text("prediction0/value") == fmt::format("{:.0f}%", 100 * damped["probability"].get<double>()));
  CHECK(" " + text("prediction0/token") == damped["token"].get<std::string>());
  CHECK(is_file(settings / "state.json"));
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE_FIXTURE(Unzipped,
                  "a deck goes from Linux to Windows and back, and the system's dialogs open it and export from it") {
  make_folders(folder / "modèles");
  fs::copy(fixture("gpt2-tiny"), folder / "modèles/tiny");
  const auto add_scene_and_save = [&](Desktop& desktop, int scenes) {
    desktop.click("deck/add");
    desktop.shows([](const Json& now) { return now["texts"].value("deck/heading", "") == "DECK · NOT SAVED"; });
    desktop.xdotool({"key", "ctrl+s"});
    desktop.shows([](const Json& now) { return now["texts"].value("deck/heading", "") == "DECK"; });
    CHECK(read_json_file(folder / "talk.json")["scenes"].size() == scenes);
  };
  write_atomically(folder / "talk.json", R"({"format": "llm-explorer-deck", "format_version": 1, "scenes": [
      {"title": "Über 早", "scene": {"model": {"source": "./modèles/tiny"}, "text": "hello", "step": 4}}]})");
  {
    Desktop on_linux;
    if (!on_linux.open({"--scene", folder / "talk.json"})) return;
    add_scene_and_save(on_linux, 2);
  }

  open({"--model", "worked"});
  xdotool({"key", "ctrl+o"});
  answer_dialog("^Open", on_windows(folder / "talk.json"));
  shows([](const Json& now) { return now["text"] == "hello" && now.contains("prediction"); });
  add_scene_and_save(*this, 3);
  xdotool({"key", "ctrl+e"});
  click("export/svg");
  click("export/go");
  answer_dialog("^Save", "figure");
  CHECK(eventually([&] { return is_file(folder / "figure.svg"); }));

  const Json deck = read_json_file(folder / "talk.json");
  CHECK(deck["scenes"][0]["title"] == "Über 早");
  CHECK(deck["scenes"][2]["scene"]["model"]["source"] == "./modèles/tiny");
  json({"render", "--scene", "talk.json", "--slide", "3", "--out", "slide.png", "--report", "slide.json"});
  CHECK(read_json_file(folder / "slide.json")["texts"]["prediction0/value"] == text("prediction0/value"));
}

TEST_CASE_FIXTURE(Unzipped, "exports are written, look as on Linux, and use the system's fonts") {
  const std::vector<std::string> render = {"render", "--scene", "attention-10", "--slide", "6", "--out"};
  const auto to = [&](const std::string& name) {
    std::vector<std::string> arguments = render;
    arguments.push_back(name);
    return arguments;
  };
  json(to("linux.png"));
  for (const char* name : {"схема.png", "схема.svg", "схема.pdf"}) console_json(to(name));
  CHECK((read_png(folder / "linux.png") - read_png(folder / "схема.png")).cwiseAbs().mean() < 0.1);
  CHECK(Process({"rsvg-convert", "схема.svg", "-o", "drawn.png"}, {}, folder.path()).wait().status == 0);
  const auto text_of = [&](const char* name) {
    return Process({"pdftotext", name, "-"}, {}, folder.path()).wait().out;
  };
  json(to("linux.pdf"));
  CHECK(text_of("схема.pdf") == text_of("linux.pdf"));

  console_json(
      {"render", "--model", "worked", "--step", "5", "--figure", "w_o", "--title", "नमस्ते", "--out", "hindi.pdf"});
  CHECK_HAS(Process({"pdffonts", "hindi.pdf"}, {}, folder.path()).wait().out, "Devanagari");
}

TEST_CASE_FIXTURE(Unzipped, "a film's frames reach an ffmpeg.exe that stands beside the program") {
  const auto film = [&](const std::string& name) {
    return console(
        {"render", "--model", "worked", "--beat", "project", "--size", "640x360", "--fps", "2", "--out", name});
  };
  CHECK_HAS(film("film.mp4").err, "put ffmpeg.exe beside");
  fs::copy(zip.parent_path().parent_path() / "ffmpeg.exe", home);
  CHECK_HAS(film("refused.mp4").err, "(status 3): no such encoder");
  CHECK(fs::is_empty(folder.path()));

  REQUIRE(film("мой фильм.mp4").status == 0);
  constexpr long kFrameBytes = 640L * 360 * 4;
  const long received = std::stol(read_bytes(folder / "мой фильм.mp4"));
  CHECK(received > kFrameBytes);
  CHECK(received % kFrameBytes == 0);
}

TEST_CASE_FIXTURE(Unzipped, "a download goes through the system's proxy, into Python's cache, with no links") {
  LocalHub hub;
  hub.is_gated = false;
  std::atomic<int> relayed = 0;
  httplib::Server proxy;
  proxy.Get(R"(http://hub\.invalid(/.+))", [&](const httplib::Request& request, httplib::Response& response) {
    ++relayed;
    httplib::Client client(hub.settings.endpoint);
    client.set_follow_location(request.method == "GET");
    response = client.Get(request.matches[1]).value();
    response.headers.erase("Content-Length");
  });
  const std::string address = fmt::format("127.0.0.1:{}", proxy.bind_to_any_port("127.0.0.1"));
  const std::jthread listener([&](const std::stop_token& stop) {
    const std::stop_callback end(stop, [&] { proxy.stop(); });
    proxy.listen_after_bind();
  });
  proxy.wait_until_ready();

  // As Windows' settings store it: a version, a counter, "use a proxy", then its address, its exceptions and a script.
  const std::string stored =
      fmt::format("460000000000000002000000{:02x}000000{:02x}0000000000000000", address.size(), fmt::join(address, ""));
  const std::string key = R"(HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings\Connections)";
  REQUIRE(start_in_wine({"reg", "add", key, "/v", "DefaultConnectionSettings", "/t", "REG_BINARY", "/d", stored, "/f"})
              .wait()
              .status == 0);
  for (const char* name : {"HF_HUB_OFFLINE", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"})
    environment[name] = "";
  environment["HF_ENDPOINT"] = "http://hub.invalid";
  const Json top = console_json({"predict", "--model", "acme/tiny", "--text", "the"})["top"][0];
  CHECK(relayed > 0);
  CHECK(top["id"] == json({"predict", "--model", fixture("gpt2-tiny"), "--text", "the"})["top"][0]["id"]);
  const fs::path weights =
      user / ".cache/huggingface/hub/models--acme--tiny/snapshots" / hub.commit / "model.safetensors";
  CHECK(fs::is_regular_file(fs::symlink_status(weights)));
  environment["HF_HUB_OFFLINE"] = "1";
  CHECK(console_json({"predict", "--model", "acme/tiny", "--text", "the"})["top"][0] == top);
}

TEST_CASE_FIXTURE(Unzipped, "without OpenGL 3.3 a message box points to the browser version") {
  start_server("1280x720");
  environment["MESA_GL_VERSION_OVERRIDE"] = "2.1";
  app = std::make_unique<Process>(launcher, environment, folder.path());
  answer_dialog("LLM Explorer cannot go on", "");
  const Finished finished = app->wait();
  CHECK(finished.status == 1);
  CHECK_HAS(finished.err, "needs OpenGL 3.3");
  CHECK_HAS(finished.err, "browser version");
}
