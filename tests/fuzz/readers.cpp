// A libFuzzer target for the readers of a checkpoint's files, of the Lab's, and of a slide's text. tests/fuzz/run.sh
// builds and runs it.
#include "app/drawing/formulas/user_text.hpp"
#include "app/drawing/html.hpp"
#include "app/drawing/line_breaks.hpp"
#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/families/family.hpp"
#include "core/lab/corpus/scan_file.hpp"
#include "core/model/prediction.hpp"
#include "core/model/trace.hpp"
#include "core/text/tokenizer.hpp"

#include "core/lab/results/result_file.hpp"
#include "core/text/chat.hpp"

namespace llmx {
namespace {

void run_model(const Json& description, const fs::path& weights) {
  const Fields fields(description, "config.json");
  const Family& family = family_of(fields, "The model");
  Config config = family.read_config(fields);
  count_parameters(config);
  const TensorIndex tensors = open_safetensors(weights);
  const TensorLocator locate = family.locator(config, tensors);
  ThreadPool pool(1);
  const Transformer model = load_weights(config, tensors, locate, {pool});
  Prompt prompt{2, 4, 1, 9, 3};
  prompt.second_sentence = 3;
  if (config.has_encoder()) prompt.source = std::exchange(prompt.ids, {config.decoder_start, 7});
  make_trace(model, {prompt}, {pool});
  generate_greedily(model, prompt, {}, 2, {}, {pool});
}

void run_tokenizer(const Json& description) {
  const Tokenizer tokenizer(description, "tokenizer.json");
  for (const char* text : {"", " The  quick [MASK] fox's 12.5\n", "e\u0301 早上好 🙂\u180E<s> ｆｉ"}) {
    tokenizer.decode(tokenizer.encode(text));
    tokenizer.encode_pair(text, "a dog");
  }
  for (TokenId id = 0; id < 8; ++id) tokenizer.token_text(id);
}

void read_slide_text(std::string_view text) {
  paragraphs_html(with_formulas(text));
  formula_html(text);
  while (!text.empty()) text.remove_prefix(first_word(text));
}

/// The first line says what follows: "tokenizer", "template", "run", "scan" or "slide"; "prompts" and the file's
/// extension; or "config" or "weights" and the fixture that supplies the other.
void read(std::string_view input) {
  const std::string_view first_line = input.substr(0, input.find('\n'));
  const std::string_view contents = input.substr(std::min(input.size(), first_line.size() + 1));
  if (first_line == "tokenizer") return run_tokenizer(parse_json(contents, "tokenizer.json"));
  if (first_line == "slide") return read_slide_text(contents);
  if (first_line == "run" || first_line == "scan") {
    const Json json = parse_json(contents, "results.json");
    const Fields fields(json, "results.json");
    return first_line == "run" ? void(lab::read_result(fields)) : void(lab::scan_csv(lab::read_scan(fields)));
  }
  if (first_line == "template") {
    const ChatTemplate program([&] { return std::string(contents); }, {{"bos_token", "<s>"}}, "template");
    return void(program.render({{"system", "Be brief."}, {"user", "Hi"}, {"assistant", "Hello"}, {"user", "Why?"}}));
  }

  const std::string_view name = first_line.substr(first_line.find(' ') + 1);
  if (!is_plain_file_name(name)) return;
  if (first_line.starts_with("prompts ")) {
    const std::string path = fmt::format("fuzzed.{}", name);
    write_atomically(path, contents, Durability::process);
    lab::read_prompt_file(path, {});
    return void(fs::remove(path));
  }
  const fs::path folder = fs::path(environment_variable("FUZZ_FIXTURES").value_or(".")) / name;
  if (first_line.starts_with("config "))
    return run_model(parse_json(contents, "config.json"), folder / "model.safetensors");
  write_atomically("fuzzed.safetensors", contents, Durability::process);
  run_model(read_json_file(folder / "config.json"), "fuzzed.safetensors");
}

}  // namespace
}  // namespace llmx

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    llmx::read({data, size});
  } catch (const llmx::Error&) {
    return 0;  // a refusal is the right answer to most of these; any other exception is a finding
  }
  return 0;
}
