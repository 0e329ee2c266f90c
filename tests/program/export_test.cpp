#include <fmt/format.h>
#include <csignal>
#include "core/math/safetensors.hpp"
#include "tests/program/pictures.hpp"
#include "tests/program/program.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("export");

namespace {

constexpr const char* kAwkward = "100% ##x %s <b>&\" 早上好 🙂 ]]> the keys";

/// Each channel's mean over blocks of 4 × 4 pixels, which forgives different smoothing but not a missing word.
Matrix read_blocks(const fs::path& path) {
  const Matrix pixels = read_png(path);
  Matrix blocks = Matrix::Zero(ceil_div(pixels.rows(), 4), 3 * ceil_div(pixels.cols(), 12));
  for (Index y = 0; y < pixels.rows(); ++y) {
    for (Index at = 0; at < pixels.cols(); ++at)
      blocks.data()[y / 4 * blocks.cols() + at / 12 * 3 + at % 3] += pixels.data()[y * pixels.cols() + at] / 16;
  }
  return blocks;
}

struct Exporter : Program {
  Finished tool(std::vector<std::string> arguments) const {
    const Finished finished = Process(std::move(arguments), environment, folder.path()).wait();
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    return finished;
  }

  Json render(const std::string& out, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"render", "--model", fixture("sandbox-v1"), "--out", out});
    return json(arguments);
  }

  /// The share of blocks that differ plainly.
  double mismatch(const std::string& a, const std::string& b) const {
    const Matrix left = read_blocks(folder / a);
    const Matrix right = read_blocks(folder / b);
    REQUIRE((left.rows() == right.rows() && left.cols() == right.cols()));
    return static_cast<double>(((left - right).array().abs() > 48).count()) / static_cast<double>(left.size());
  }
};

}  // namespace

TEST_CASE_FIXTURE(Exporter, "SVG and PDF, drawn by other programs, match the PNG and keep their text") {
  if (skip_if(!is_installed("rsvg-convert") || !is_installed("pdftoppm"), "this needs librsvg2-bin and poppler-utils"))
    return;
  const std::vector<std::vector<std::string>> cases = {{"--figure", "stage", "--damp", "0.1=0.3"},
                                                       {"--step", "1", "--beat", "2", "--present", "--theme", "dark"},
                                                       {"--step", "2", "--time", "0.2"},
                                                       {"--figure", "pattern1"},
                                                       {"--step", "4", "--beat", "5", "--figure", "variance"}};
  for (std::vector<std::string> arguments : cases) {
    INFO(arguments[0], " ", arguments[1]);
    arguments.insert(arguments.end(), {"--text", kAwkward, "--size", "1600x900"});
    for (const char* name : {"a.png", "a.svg", "a.pdf"}) render(name, arguments);
    tool({"rsvg-convert", "a.svg", "-o", "svg.png"});
    tool({"pdftoppm", "-png", "-r", "144", "-singlefile", "a.pdf", "pdf"});
    CHECK(mismatch("a.png", "svg.png") < 0.002);
    CHECK(mismatch("a.png", "pdf.png") < 0.002);
    if (arguments[1] != "1") continue;
    CHECK_HAS(read_bytes(folder / "a.svg"), "100% ##x %s &lt;b&gt;&amp;\"");
    CHECK_HAS(tool({"pdftotext", "a.pdf", "-"}).out, "Words, and pieces of words");
    CHECK_HAS(tool({"pdftotext", "a.pdf", "-"}).out, "100% ##x %s <b>&\"");
    CHECK(read_bytes(folder / "a.svg").find("<image") == std::string::npos);
  }
  // Editable text matches too, where the font is installed.
  write_atomically(cache / "fonts.conf", fmt::format("<fontconfig><dir>{}</dir><cachedir>{}</cachedir></fontconfig>",
                                                     LLMX_FONTS, (cache / "fonts").string()));
  environment["FONTCONFIG_FILE"] = cache / "fonts.conf";
  for (const char* name : {"a.png", "a.svg"})
    render(name, {"--step", "1", "--text", kAwkward, "--present", "--editable-text"});
  tool({"rsvg-convert", "a.svg", "-o", "svg.png"});
  CHECK(mismatch("a.png", "svg.png") < 0.002);
  CHECK(read_bytes(folder / "a.svg").find("<use") == std::string::npos);

  // The measure notices one other word.
  render("a.png", {"--step", "1", "--text", "the keys", "--figure", "stage"});
  render("b.png", {"--step", "1", "--text", "the ropes", "--figure", "stage"});
  CHECK(mismatch("a.png", "b.png") > 0.002);
}

TEST_CASE_FIXTURE(Exporter, "a matrix as CSV and npy holds the trace's numbers, and its tokens stay text") {
  const std::vector<std::string> arguments = {"--text", "= the + keys", "--figure", "pattern1"};
  const int size = render("a.npy", arguments)["width"];
  render("a.csv", arguments);
  json({"trace", "--model", fixture("sandbox-v1"), "--text", arguments[1], "--out", "t.safetensors"});
  const Matrix expected =
      open_safetensors(folder / "t.safetensors").at("blocks.0.attn.hook_pattern").read().middleRows(size, size);

  const std::string npy = read_bytes(folder / "a.npy");
  CHECK_HAS(npy.substr(10, 100), fmt::format("'shape': ({0}, {0})", size));
  CHECK(npy.substr(128) == std::string(reinterpret_cast<const char*>(expected.data()), sizeof(float) * size * size));
  const std::string csv = read_bytes(folder / "a.csv");
  CHECK_HAS(csv, fmt::format("\n\"'+\",{},{},", expected(size - 2, 0), expected(size - 2, 1)));
  CHECK_HAS(csv, ",\"'=\",");
}

TEST_CASE_FIXTURE(Exporter, "films pass ffprobe, whatever their name and size") {
  if (skip_if(!is_installed("ffprobe"), "this needs ffmpeg")) return;
  const auto probe = [&](const std::string& name) {
    return Json::parse(tool({"ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", "file:" + name})
                           .out)["streams"][0];
  };
  render("a: $(b) %d.mp4", {"--step", "1", "--size", "641x361", "--fps", "2"});
  const Json step = probe("a: $(b) %d.mp4");
  CHECK(step["nb_read_frames"] == "42");
  CHECK(step["width"] == 640);
  CHECK(step["pix_fmt"] == "yuv420p");
  render("%d.gif", {"--step", "5", "--beat", "2", "--size", "640x360", "--fps", "2", "--figure", "stage"});
  CHECK(probe("%d.gif")["codec_name"] == "gif");
  CHECK(probe("%d.gif")["nb_read_frames"] == "14");
  CHECK(std::ranges::distance(fs::directory_iterator(folder.path())) == 2);

  render("%d.gif", {"--step", "5", "--beat", "2", "--size", "640x360", "--fps", "1", "--figure", "stage"});
  const std::string earlier = read_bytes(folder / "a: $(b) %d.mp4");
  write_atomically(folder / "kept.mp4", earlier);
  Process filming(command({"render", "--model", fixture("sandbox-v1"), "--progress", "--out", "kept.mp4"}), environment,
                  folder.path());
  REQUIRE(eventually([&] { return !filming.output_so_far().empty(); }));
  filming.signal(SIGINT);
  CHECK_HAS(filming.wait().err, "Interrupted");
  CHECK((read_bytes(folder / "kept.mp4") == earlier));
  CHECK(std::ranges::distance(fs::directory_iterator(folder.path())) == 3);
}

TEST_CASE_FIXTURE(Exporter, "a missing or failing ffmpeg is named, and leaves no file") {
  environment["PATH"] = cache.path();
  const std::vector<std::string> arguments = {"render", "--model", fixture("sandbox-v1"), "--out", "a.mp4"};
  CHECK_HAS(run(arguments).err, "ffmpeg, which is not on the PATH. Install it");
  write_atomically(cache / "ffmpeg", "#!/bin/sh\necho no such encoder >&2\nexit 3\n");
  fs::permissions(cache / "ffmpeg", fs::perms::owner_all);
  CHECK_HAS(run(arguments).err, "(status 3): no such encoder");
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE_FIXTURE(Exporter,
                  "no page of a shipped deck's handout for students has the answer to another page's question") {
  if (skip_if(!is_installed("pdftotext"), "this needs poppler-utils")) return;
  for (const std::string deck : {"attention-10", "transformer-45"}) {
    const auto printed = [&](const std::string& figure) {
      json({"render", "--scene", deck, "--figure", figure, "--out", "deck.pdf"});
      return Process({"pdftotext", "deck.pdf", "-"}, environment, folder.path()).wait().out;
    };
    const std::string whole = printed("handout");
    const std::string for_students = printed("student-handout");
    // The puzzle's chance and its votes, and the chance and the cost that come of muting the trained head.
    for (const char* answer : {"\n93%", "down the column “were”", "\n77%", "Muting it changes the lead"}) {
      INFO(deck, ": ", std::string(answer));
      if (deck == "transformer-45" && answer == std::string("\n77%")) continue;  // two other models have that chance
      CHECK(for_students.find(answer) == std::string::npos);
    }
    for (const char* answer : {"\n93%", "down the column “were”", "\n77%"}) CHECK_HAS(whole, answer);
    CHECK_HAS(for_students, "gives 90% of its attention to “cats”");
  }
}

TEST_CASE_FIXTURE(Exporter, "an exported map does not show which head was chosen") {
  json({"sweep", "--model", fixture("sandbox-v1"), "--prompts", "sandbox", "--out", "run.json"});
  for (const std::string head : {"0", "1"})
    json({"render", "--run", "run.json", "--head", head, "--figure", "map", "--out", head + ".svg"});
  CHECK((read_bytes(folder / "1.svg") == read_bytes(folder / "0.svg")));
}

TEST_SUITE_END();
