#include <sstream>

#include "core/families/open_model.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("gpt2_vectors");

TEST_CASE("GPT-2's tokenizer gives the ids of llama.cpp's 46 test vectors") {
  const fs::path gpt2 = cached_model("openai-community/gpt2");
  if (skip_if(gpt2.empty(), "openai-community/gpt2 is not in the Hugging Face cache")) return;
  if (skip_if(!is_file(shared_file("reference/gpt2-tokens.inp")), "../shared/reference is absent")) return;

  const Vocabulary vocabulary = open_vocabulary(gpt2.string(), {}, {});
  const std::string separator = "\n__ggml_vocab_test__\n";
  const std::string texts = read_bytes(shared_file("reference/gpt2-tokens.inp"));
  std::istringstream lines(read_bytes(shared_file("reference/gpt2-tokens.out")));
  int cases = 0;
  for (std::size_t start = 0, end = 0; (end = texts.find(separator, start)) != std::string::npos; ++cases) {
    const std::string text = texts.substr(start, end - start);
    start = end + separator.size();
    std::string line;
    std::getline(lines, line);
    std::istringstream numbers(line);
    CAPTURE(text);
    CHECK(vocabulary.encode(text, false, false) == std::vector<TokenId>(std::istream_iterator<TokenId>(numbers), {}));
  }
  CHECK(cases == 46);
}

TEST_SUITE_END();
