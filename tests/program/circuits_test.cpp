#include <csignal>
#include <cstring>
#include <regex>
#include "core/base/table.hpp"
#include "core/base/text_file.hpp"
#include "tests/program/desktop.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("circuits");

namespace {

using Arguments = std::vector<std::string>;

Arguments operator+(Arguments first, const Arguments& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

void check_close(const std::string& name, double found, double expected) {
  CAPTURE(name);
  CHECK(std::abs(found - expected) < 5e-5 + 2e-4 * std::abs(expected));
}

void check_all_close(const std::map<std::string, double>& found, const Json& expected) {
  REQUIRE(found.size() == expected.size());
  for (const auto& item : expected.items()) {
    REQUIRE_MESSAGE(found.contains(item.key()), item.key());
    check_close(item.key(), found.at(item.key()), item.value());
  }
}

std::map<std::string, double> effects_of(const Json& printed) {
  std::map<std::string, double> effects;
  for (const Json& line : printed["results"]) {
    if (line.value("control", 0) != 0) continue;
    std::string name =
        line.contains("gain") ? fmt::format("gain={}", line["gain"].get<double>()) : line["name"].get<std::string>();
    if (line.contains("position")) name += fmt::format("@{}", line["position"].get<int>());
    effects[name] = line["effect"];
  }
  return effects;
}

std::map<std::string, double> edges_of(const Json& printed) {
  std::map<std::string, double> edges;
  for (const Json& edge : printed["edges"])
    edges[edge["from"].get<std::string>() + ">" + edge["to"].get<std::string>()] = edge["score"];
  return edges;
}

void check_weights(const Json& found, const Json& expected) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t head = 0; head < found.size(); ++head) {
    for (const auto& item : expected[head].items()) {
      const Json& own = found[head][item.key()];
      if (item.value().is_array()) {
        for (std::size_t at = 0; at < item.value().size(); ++at) check_close(item.key(), own.at(at), item.value()[at]);
      } else if (item.value().is_object()) {
        CHECK(own["head"] == item.value()["head"]);
        check_close(item.key(), own["score"], item.value()["score"]);
      } else {
        CHECK(own == item.value());
      }
    }
  }
}

struct Tracer : Program {
  const Arguments sandbox = {"--model", fixture("sandbox-v1"), "--prompts", "sandbox"};
  const Arguments tiny = {"--model", fixture("gpt2-tiny"), "--prompts", fixture("circuit-prompts/bytes.csv")};

  Table table(const std::string& name, const char* key = "effect") const {
    return parse_table(read_text(folder / name), "", key);
  }
  std::string refusal(const Arguments& arguments) const {
    const Finished finished = run(arguments);
    CHECK(finished.status != 0);
    return finished.err;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Tracer,
                  "every site, path, estimate, group and circuit agrees with hooks on transformers, in every family") {
  for (const Json& each : read_json_file(fixture("circuits.json"))) {
    Arguments arguments = each["arguments"].get<Arguments>() + Arguments{"--model", fixture(each["model"])};
    if (!each["prompts"].is_null()) arguments = arguments + Arguments{"--prompts", fixture(each["prompts"])};
    const std::string command_line = each["model"].dump() + each["arguments"].dump();
    CAPTURE(command_line);
    const Json printed = json(arguments);
    const Json& expected = each["expected"];
    for (const char* key : {"baseline", "value", "empty"}) {
      if (expected.contains(key)) check_close(key, printed[key], expected[key]);
    }
    // A ratio of two differences, each of which is within the bound above.
    if (expected.contains("recovered"))
      CHECK(printed["recovered"].get<double>() == doctest::Approx(expected["recovered"].get<double>()).epsilon(2e-3));
    if (expected.contains("value") && !expected.contains("empty")) CHECK(printed["faithfulness"].is_null());
    if (expected.contains("effects")) check_all_close(effects_of(printed), expected["effects"]);
    if (expected.contains("edges")) check_all_close(edges_of(printed), expected["edges"]);
    if (expected.contains("heads")) check_weights(printed["heads"], expected["heads"]);
  }
}

TEST_CASE_FIXTURE(Tracer, "the shards of each new experiment merge to the whole, and its file repeats it") {
  const std::vector<Arguments> experiments = {
      Arguments{"sweep", "--site", "resid", "--position", "each", "--ablation", "patch"} + tiny,
      Arguments{"sweep", "--site", "neuron", "--estimate", "--confirm", "7", "--ablation", "mean", "--ablate", "0.1",
                "--damp", "mlp.0=0.5"} +
          tiny,
      Arguments{"sweep", "--to", "1.0.q,mlp.1", "--ablation", "patch"} + tiny,
      Arguments{"score", "--keep", "0.1", "--ablation", "mean"} + sandbox};
  for (const Arguments& experiment : experiments) {
    CAPTURE(experiment[2]);
    for (const std::string format : {".json", ".csv"}) {
      if (experiment[0] == "score" && format == ".csv") continue;
      json(experiment + Arguments{"--out", "whole" + format});
      for (const std::string shard : {"0", "1", "2"})
        json(experiment + Arguments{"--shard", shard + "/3", "--out", shard + format});
      json({"merge", "2" + format, "0" + format, "1" + format, "--out", "merged" + format});
      CHECK(read_bytes(folder / ("merged" + format)) == read_bytes(folder / ("whole" + format)));
    }
    json({experiment[0], "--repeat", "whole.json", "--out", "again.json"});
    CHECK(read_bytes(folder / "again.json") == read_bytes(folder / "whole.json"));
    CHECK(json({"render", "--run", "whole.json", "--out", "run.png"})["width"] > 0);
  }

  const Arguments circuit = Arguments{"circuit", "--edges", "12"} + sandbox;
  const Json whole = json(circuit + Arguments{"--out", "whole.json"});
  for (const std::string shard : {"0", "1"})
    json(circuit + Arguments{"--shard", shard + "/2", "--out", shard + ".json"});
  json({"merge", "1.json", "0.json", "--out", "merged.json"});
  const Json merged = read_json_file(folder / "merged.json");
  check_all_close(edges_of(merged), edges_of(whole));
  for (const char* key : {"baseline", "value", "empty", "faithfulness"}) check_close(key, merged[key], whole[key]);
  CHECK(merged["faithfulness_low"] <= merged["faithfulness"]);
  CHECK(merged["faithfulness_high"] >= merged["faithfulness"]);
}

TEST_CASE_FIXTURE(Tracer, "a sweep's table says which site and position a row is about, and whether it is exact") {
  json(Arguments{"sweep", "--site", "mlp", "--position", "each", "--estimate", "--confirm", "0", "--out", "bare.csv"} +
       tiny);
  CHECK(table("bare.csv").cell(0, "exact") == "false");
  json(Arguments{"sweep", "--site", "mlp", "--position", "each", "--estimate", "--out", "mlp.csv"} + tiny);
  const Table rows = table("mlp.csv");
  REQUIRE(rows.rows.size() == 10);
  int exact = 0;
  for (std::size_t row = 0; row < rows.rows.size(); ++row) {
    CHECK(rows.cell(row, "site") == "mlp");
    CHECK(rows.cell(row, "head").empty());
    CHECK(rows.cell(row, "position") == std::to_string(row % 5));
    exact += rows.cell(row, "exact") == "true" ? 1 : 0;
  }
  CHECK(exact == 10);

  json(Arguments{"circuit", "--edges", "1000", "--out", "edges.csv"} + tiny);
  CHECK(table("edges.csv", "score").rows.size() ==
        json(Arguments{"circuit", "--edges", "1000"} + tiny)["edges"].size());
}

TEST_CASE_FIXTURE(Tracer, "an interrupted estimate, score or circuit goes on to the same bytes") {
  json({"prompts", "sandbox", "--count", "2000", "--out", "many.csv"});
  for (const Arguments& experiment : {Arguments{"sweep", "--estimate", "--confirm", "3", "--ablation", "patch"},
                                      Arguments{"score", "--keep", "0.1"}, Arguments{"circuit"}}) {
    const Arguments all =
        experiment + Arguments{"--model", fixture("sandbox-v1"), "--prompts", "many.csv", "--threads", "1", "--out"};
    json(all + Arguments{"whole.json"});
    Process stopped(command(all + Arguments{"resumed.json"}), environment, folder.path());
    REQUIRE(
        eventually([&] { return is_file(folder / "resumed.json.unfinished") || is_file(folder / "resumed.json"); }));
    stopped.signal(SIGINT);
    stopped.wait();
    json(all + Arguments{"resumed.json"});
    CHECK(read_bytes(folder / "resumed.json") == read_bytes(folder / "whole.json"));
    fs::remove(folder / "resumed.json");
  }
}

TEST_CASE_FIXTURE(Tracer, "a figure for a paper has its title, its range and its width, and may be a difference") {
  const Json zero = json(Arguments{"sweep", "--out", "zero.json"} + tiny);
  const Json patch = json(Arguments{"sweep", "--ablation", "patch", "--out", "patch.json"} + tiny);
  const Arguments map = {"render", "--run", "zero.json", "--minus", "patch.json", "--figure"};
  json(map + Arguments{"map", "--title", "100% <mine> & *more*", "--range", "3", "--width", "3in", "--editable-text",
                       "--out", "map.svg"});
  const std::string svg = read_bytes(folder / "map.svg");
  CHECK_HAS(svg, R"(width="76.20mm")");
  CHECK_HAS(svg, "100% &lt;mine&gt; &amp; *more*");
  CHECK_HAS(svg, ">+3<");
  const std::regex size(R"re(font-size="([0-9.]+))re");
  for (auto found = std::sregex_iterator(svg.begin(), svg.end(), size); found != std::sregex_iterator(); ++found)
    CHECK(std::stod((*found)[1]) * 72 / 600 > 6.95);
  CHECK(json(map + Arguments{"map", "--width", "85mm", "--out", "map.png"})["width"] == 2008);

  json(map + Arguments{"map-values", "--out", "difference.npy"});
  const std::string numbers = read_bytes(folder / "difference.npy");
  float last = 0;
  std::memcpy(&last, &numbers[numbers.size() - sizeof last], sizeof last);
  check_close("1.2", last, effects_of(zero).at("1.2") - effects_of(patch).at("1.2"));

  json(Arguments{"sweep", "--site", "mlp", "--out", "mlp.json"} + tiny);
  CHECK_HAS(refusal({"render", "--run", "zero.json", "--minus", "mlp.json", "--out", "no.png"}), "different things");
  CHECK_HAS(refusal(map + Arguments{"map", "--width", "85", "--out", "no.png"}), "85mm");
}

TEST_CASE_FIXTURE(Tracer, "what cannot be done is refused with its reason") {
  for (const char* metric : {"kl", "accuracy"}) {
    CHECK_HAS(refusal(Arguments{"sweep", "--estimate", "--metric", metric} + tiny), "gradient");
    CHECK_HAS(refusal(Arguments{"circuit", "--metric", metric} + tiny), "gradient");
  }
  CHECK_HAS(refusal(Arguments{"sweep", "--position", "each"} + sandbox), "one length");
  CHECK_HAS(refusal(Arguments{"sweep", "--to", "1.0"} + tiny), "9.9.q");
  CHECK_HAS(refusal(Arguments{"sweep", "--to", "7.0.q"} + tiny), "0 to 1");
  CHECK_HAS(refusal(Arguments{"sweep", "--to", "logits", "--site", "k"} + tiny), "A path starts");
  CHECK_HAS(refusal(Arguments{"sweep", "--ablate", "neuron.0.99999"} + tiny), "neurons");
  CHECK_HAS(refusal(Arguments{"sweep", "--confirm", "3"} + tiny), "--estimate");
  CHECK_HAS(refusal(Arguments{"score"} + tiny), "--keep");
  CHECK_HAS(refusal(Arguments{"score", "--keep", "mlp.0"} + tiny), "stays in any case");
  CHECK_HAS(refusal({"predict", "--model", fixture("gpt2-tiny"), "--text", "a", "--damp", "mlp.0=-2.5"}), "-2 to 2");
  CHECK_HAS(refusal({"save", "--model", fixture("gpt2-tiny"), "--damp", "mlp.0=0", "--out", "saved"}), "mlp.0");
  CHECK_HAS(
      refusal({"circuit", "--model", fixture("families/bert"), "--prompts", fixture("circuit-prompts/bytes.csv")}),
      "follow paths");
}

TEST_CASE_FIXTURE(Tracer, "a column named each wins over the keyword, and a layer's gains are those of its heads") {
  write_atomically(folder / "own.csv", "prompt,answer,each\nabcd,e,1\nbcde,f,1\n");
  const auto sweep_at = [&](const char* position) {
    return effects_of(json({"sweep", "--model", fixture("gpt2-tiny"), "--prompts", "own.csv", "--position", position}));
  };
  CHECK(sweep_at("each") == sweep_at("1"));

  const Arguments predict = {"predict", "--model", fixture("gpt2-tiny"), "--text", "abc"};
  CHECK(json(predict + Arguments{"--damp", "1.*=-1"}) ==
        json(predict + Arguments{"--damp", "1.0=-1", "--damp", "1.1=-1", "--damp", "1.2=-1"}));
  CHECK(json(predict + Arguments{"--damp", "1.*=-1"}) != json(predict));
}

TEST_SUITE_END();
