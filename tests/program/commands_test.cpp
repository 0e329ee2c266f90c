#include <csignal>

#include "core/math/safetensors.hpp"
#include "tests/program/program.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Program, "tokenize gives ids and decoded tokens, from a text or a file") {
  const std::string tiny = fixture("gpt2-tiny");
  const Json plain = json({"tokenize", "--model", tiny, "--text", "%s <b>&\"\n丂"});
  std::string joined;
  for (const Json& token : plain["tokens"]) joined += token.get<std::string>();
  CHECK(joined == "%s <b>&\"\n\\xE4\\xB8\\x82");

  write_atomically(folder / "text.txt", "\xEF\xBB\xBF%s <b>&\"\r\n丂\r\n");
  CHECK(json({"tokenize", "--model", tiny, "--file", "text.txt"}) == plain);
  CHECK(json({"tokenize", "--model", tiny, "--bos", "--text", "<|endoftext|>"})["ids"] == Json{0});
  CHECK(json({"tokenize", "--model", tiny, "--text", ""})["ids"].empty());
  CHECK(json({"tokenize", "--text", "Omar left."})["tokens"] == Json{"<s>", " Omar", " left", " ."});
  CHECK(json({"tokenize", "--text", "Omar left.", "--no-special"})["ids"].size() == 3);
}

TEST_CASE_FIXTURE(Program, "predict and trace agree, with gains, on a folder that has no tokenizer") {
  const std::string model = fixture("gpt2-float16-bare");
  const Json predicted = json({"predict", "--model", model, "--ids", "5,6,7", "--damp", "0.1=0", "--damp", "1.2=1.5",
                               "--top", "3", "--generate", "1"});
  json({"trace", "--model", model, "--ids", "5,6,7", "--damp", "0.1=0", "--damp", "1.2=1.5", "--out",
        "trace.safetensors"});
  const Matrix logits = open_safetensors(folder / "trace.safetensors").at("logits").read();
  REQUIRE(predicted["top"].size() == 3);
  const Json& best = predicted["top"][0];
  CHECK(best["logit"].get<float>() == logits.row(2).maxCoeff());
  CHECK(best["probability"].get<float>() == softmax_rows(logits)(2, best["id"].get<int>()));
  CHECK(predicted["text"] == best["token"].get<std::string>());
  CHECK(predicted["loss"].get<double>() > 0);
  CHECK(json({"predict", "--model", model, "--ids", "5"})["loss"].is_null());
}

TEST_CASE_FIXTURE(Program, "explain adds up to predict's logits, and links ranks the heads") {
  const auto on_worked = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--model", "worked", "--text", "yesterday the keys near the dog"});
    return arguments;
  };
  const Json top = json(on_worked({"predict"}))["top"];
  const Json votes = json(on_worked({"explain"}));
  CHECK(votes["tokens"] == Json{" were", " was"});
  double sum = 0;
  for (const Json& part : votes["parts"]) sum += part["push"].get<double>();
  CHECK(sum == doctest::Approx(top[0]["logit"].get<double>() - top[1]["logit"].get<double>()));
  CHECK(json(on_worked({"explain", "--versus", "0,3"}))["difference"] < -5);
  CHECK(json(on_worked({"links", "--from", "5", "--to", "0"}))["heads"][0]["name"] == "0.1");

  CHECK_HAS(run(on_worked({"explain", "--versus", "3,4"})).err, "no logit for 4");
  CHECK_HAS(run(on_worked({"links", "--from", "6", "--to", "0"})).err, "go from 0 to 5");
  CHECK_HAS(run({"sweep", "--model", "worked", "--prompts", "sandbox", "--out", "run.json"}).err, "was constructed");
  CHECK(json({"compare", "extremes", "--seeds", "2", "--steps", "5"})["runs"].size() == 4);
}

TEST_CASE_FIXTURE(Program, "every switch is on the command line") {
  const TensorIndex expected = open_safetensors(fixture("gpt2-tiny.switches.safetensors"));
  for (const std::string name : {"position", "scale", "mask", "wo", "residual", "norm", "relu"}) {
    const Json top = json({"predict", "--model", fixture("gpt2-tiny"), "--ids", "0,17,301,42,42,259,7,128,319",
                           name == "relu" ? "--activation=relu" : "--no-" + name})["top"][0];
    CHECK(top["logit"].get<float>() == doctest::Approx(expected.at(name).read().maxCoeff()).epsilon(1e-4));
  }
}

TEST_CASE_FIXTURE(Program, "train saves what eval scores, and muting every head takes the skills to chance") {
  const Json trained =
      json({"train", "--heads", "2", "--d-model", "32", "--d-k", "20", "--seed", "5", "--out", "my model"});
  CHECK(trained["seconds"].get<double>() > 0);
  CHECK(trained["skills"]["cause"].get<double>() > 0.9);
  CHECK(json({"eval", "--model", "my model"})["skills"] == trained["skills"]);
  CHECK(json({"eval", "--model", "my model", "--damp", "0.0=0", "--damp", "0.1=0"})["skills"]["cause"].get<double>() <
        0.35);
}

TEST_CASE_FIXTURE(Program, "render draws a PNG with no display, showing what predict gives") {
  const std::string model = fixture("sandbox-v1");
  const std::string text = "after the fire , today , Anna saw that the key is";
  json({"render", "--model", model, "--text", text, "--damp", "0.1=0.2", "--size", "1280x720", "--out", "a.png",
        "--report", "a.json"});
  CHECK(read_bytes(folder / "a.png")
            .starts_with(std::string_view("\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\x05\0\0\0\x02\xD0", 24)));
  const Json top = json({"predict", "--model", model, "--text", text, "--damp", "0.1=0.2"})["top"][0];
  CHECK(" " + read_json_file(folder / "a.json")["texts"]["prediction0/token"].get<std::string>() ==
        top["token"].get<std::string>());
}

TEST_CASE_FIXTURE(Program, "a failure is status 1 with its cause, wrong usage is status 2, and neither leaves a file") {
  const std::string tiny = fixture("gpt2-tiny");
  const std::vector<std::tuple<std::vector<std::string>, int, const char*>> cases = {
      {{"predict", "--model", tiny, "--text", "a", "--damp", "2.0=1", "--json"}, 1, "no head 2.0"},
      {{"predict", "--model", tiny, "--text", ""}, 1, "no tokens"},
      {{"predict", "--model", tiny, "--text", std::string(99, '~')}, 1, "at most 24"},
      {{"predict", "--model", tiny, "--ids", "1,x"}, 1, "not a token id"},
      {{"predict", "--model", tiny, "--file", "absent.txt"}, 1, "absent.txt"},
      {{"predict", "--model", "acme/absent", "--text", "a"}, 1, "HF_HUB_OFFLINE"},
      {{"predict", "--model", "./absent", "--text", "a"}, 1, "not a folder"},
      {{"trace", "--model", tiny, "--ids", "320", "--out", "t.safetensors"}, 1, "no token 320"},
      {{"train", "--heads", "128", "--d-k", "100", "--out", "m"}, 1, "limit is 8192"},
      {{"eval", "--model", tiny}, 1, "not a sandbox model"},
      {{"render", "--model", tiny, "--text", "a", "--damp", "0.7=0", "--out", "a.png"}, 1, "no head 0.7"},
      {{"render", "--model", "./absent", "--out", "a.png"}, 1, "not a folder"},
      {{"render", "--out", "a.bmp"}, 1, ".png"},
      {{"render", "--size", "big", "--out", "a.png"}, 1, "WIDTHxHEIGHT"},
      {{}, 1, "work without a window: render, predict"},
      {{"predict"}, 2, "--text"},
      {{"predict", "--text", "a", "--ids", "1"}, 2, "--text"},
      {{"predict", "--text", "a", "--damp", "0=1"}, 2, "LAYER.HEAD=GAIN"},
      {{"render", "--lesson", "absent", "--out", "a.png"}, 1, "lesson folder"},
      {{"predict", "--text", "a", "--activation", "tanh"}, 2, "relu"},
      {{"guess"}, 2, "guess"}};
  for (const auto& [arguments, status, cause] : cases) {
    const Finished finished = run(arguments);
    INFO(finished.err);
    CHECK(finished.status == status);
    CHECK_HAS(finished.err, cause);
    CHECK(finished.out.empty());
    CHECK(fs::is_empty(folder.path()));
  }
}

TEST_CASE_FIXTURE(Program, "Ctrl+C stops a training and leaves no part of a model") {
  Process training(command({"train", "--steps", "100000", "--out", "model"}), environment, folder.path());
  REQUIRE(eventually([&] { return is_folder(folder / "model"); }));
  training.signal(SIGINT);
  CHECK_HAS(training.wait().err, "Interrupted");
  CHECK(fs::is_empty(folder / "model"));
}

TEST_SUITE_END();
