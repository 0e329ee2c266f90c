#include "core/text/chat.hpp"

#include "core/analysis/run.hpp"
#include "core/base/text_file.hpp"
#include "core/families/open_model.hpp"
#include "core/lab/prompts/prompt_check.hpp"
#include "tests/support/checkpoint_copy.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("chat");

namespace {

std::string rendered(const std::string& jinja) {
  return ChatTemplate([&] { return jinja; }, {}, "mine.jinja").render({{"user", "Hi"}});
}

std::string repeated_text(const std::string& part, int times) { return joined(std::vector(times, part), ""); }

constexpr const char* kShortTemplate = "{% for m in messages %}{{ m.role[:1] }}:{{ m.content }}\n{% endfor %}a:";

}  // namespace

TEST_CASE("five styles of template give what apply_chat_template gives") {
  const Json expected = read_json_file(fixture("chat/expected.json"));
  for (const auto& style : expected["texts"].items()) {
    const ChatTemplate chat([&] { return read_text(fixture("chat/" + style.key())); }, expected["tokens"], style.key());
    for (std::size_t at = 0; const Json& text : style.value()) {
      INFO(style.key(), " ", at);
      const Conversation conversation = read_conversation(expected["conversations"][at++]);
      if (text.is_null()) CHECK_REFUSED(chat.render(conversation), "must take turns");
      if (!text.is_null()) CHECK(chat.render(conversation) == text.get<std::string>());
    }
  }
}

TEST_CASE("a template that fails, loops or grows without bound is refused by name") {
  const std::string grow =
      "{% set n = namespace(x=VALUE) %}{% for i in range(90000) %}{% set n.x = STEP %}{% endfor %}";
  const auto growing = [&](const std::string& value, const std::string& step) {
    std::string text = grow;
    text.replace(text.find("VALUE"), 5, value);
    return text.replace(text.find("STEP"), 4, step);
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{% if %}", "fails with"},
      {"{{ raise_exception('No.') }}", "No."},
      {"{{ strftime_now('%J') }}", "fails with"},
      {"{{ 1 // 0 }}", "Division"},
      {"{{ 1 % 0 }}", "Division"},
      {"{{ 'abc'[0:900000000:2] }}", "fails with"},
      {"{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}", "Recursive"},
      {"{# " + std::string(50'000, 'x'), "comment"},
      {"", "writes nothing"},
      {growing("[]", "[[[[n.x]]]]"), "too long"},
      {std::string(100'001, 'x'), "longer than"},
      {"{{ 1" + repeated_text("+1", 20'000) + " }}", "too many expressions"},
      {"{{ " + std::string(9000, '(') + " }}", "too deeply"},
      {repeated_text("{% if a %}", 4000), "too deeply"},
      {"{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "too deeply"},
      {"{% set a = [] %}{{ a.append(a) }}{{ a }}", "too deeply"},
      {"{% set a = [1] %}{{ a.append(a) }}{{ a == a }}", "too deeply"},
      {"{{ range(9000000000) | length }}", "too long"},
      {"{% for i in range(3000) %}{% for j in range(3000) %}{% endfor %}{% endfor %}", "too long"},
      {"{{ 'x' * 9000000000 }}", "too long"},
      {"{{ 'abc'.split('') }}", "too long"},
      {"{{ 'abc'.replace('', 'xx', 9000000000) }}", "too long"},
      {"{{ 'a' | indent(9000000000) }}", "too long"},
      {"{{ [[1]] | tojson(indent=2000000000) }}", "too long"},
      {growing("'ab'", "n.x + n.x"), "too long"},
      {growing("[1]", "n.x + n.x"), "too long"}};
  for (const auto& [jinja, reason] : cases) {
    CAPTURE(jinja.substr(0, 100));
    const std::string error = error_of([&] { rendered(jinja); });
    CHECK_HAS(error, "mine.jinja");
    CHECK_HAS(error, reason);
  }
}

TEST_CASE("a damaged template gives a text or an error") {
  Random random(4);
  int refused = 0;
  for (const char* style : {"chatml", "llama3", "gemma", "mistral", "qwen3"}) {
    const std::string whole = read_text(fixture(fmt::format("chat/{}.jinja", style)));
    for (int trial = 0; trial < 60; ++trial)
      refused += error_of([&] { rendered(damage(whole, random, whole.size())); }).empty() ? 0 : 1;
  }
  CHECK((refused > 100 && refused < 300));
}

TEST_CASE_FIXTURE(Machine,
                  "a checkpoint's template is found wherever transformers keeps it, and a faulty one only stops chat") {
  const CheckpointCopy copy("gpt2-tiny");
  const auto text_now = [&] { return open_vocabulary(copy.path().string(), {}, {}).set_in_template({{"user", "Hi"}}); };
  CHECK_REFUSED(text_now(), "no chat template");
  copy.patch("tokenizer_config.json",
             R"({"chat_template": "{{ eos_token }}1\r\n2", "eos_token": {"content": "<|endoftext|>"}})");
  CHECK(text_now() == "<|endoftext|>1\n2");
  copy.patch("tokenizer_config.json",
             R"({"chat_template": [{"name": "tools", "template": "1"}, {"name": "default", "template": "2"}]})");
  CHECK(text_now() == "2");
  copy.patch("tokenizer_config.json", R"({"chat_template": 5})");
  CHECK_REFUSED(text_now(), "tokenizer_config.json");
  write_atomically(copy.path() / "chat_template.jinja",
                   "\xEF\xBB\xBF"
                   "3\r\n4\r\n");
  CHECK(text_now() == "3\n4");
  write_atomically(copy.path() / "chat_template.jinja", "\xFF{%");
  CHECK_REFUSED(text_now(), "chat_template.jinja");
  CHECK_FALSE(open_model(copy.path().string(), {}, compute).vocabulary.encode("Hi", false).empty());
}

TEST_CASE_FIXTURE(Machine, "a chat's tokens know where they come from, and a prompt set runs the same ones") {
  const CheckpointCopy copy("gpt2-tiny");
  write_atomically(copy.path() / "chat_template.jinja", kShortTemplate);
  const ModelPtr model = share(open_model(copy.path().string(), {}, compute));
  const Input input{.text = "a", .decoder_ids = {5}, .chat = Conversation{{"system", "u"}}};
  const Run run = make_run({model, input}, compute, nullptr);
  std::map<TokenSource, std::string> parts;
  for (const Token& token : run.text) parts[token.source] += model->vocabulary.token_text(token.id);
  CHECK(parts[TokenSource::chat_template] == "s:\nu:\na:");
  CHECK(parts[TokenSource::earlier_turn] == "u");
  CHECK(parts[TokenSource::text] == "a");
  CHECK(run.text.back().source == TokenSource::reply);

  const auto tokenized = [&](const std::string& rows, const lab::PromptOptions& options = {}) {
    write_atomically(folder / "set.jsonl", rows);
    return lab::TokenizedPrompts(*model, {.prompts = lab::read_prompts((folder / "set.jsonl").string(), options)});
  };
  const std::string turns = R"([{"role": "system", "content": "u"}, {"role": "user", "content": "a"})";
  const std::string hash = tokenized(R"({"prompt": "a", "answer": "b"})", {.chat = input.chat}).tokens_hash();
  CHECK(tokenized(R"({"answer": "b", "messages": )" + turns + "]}").tokens_hash() == hash);
  const std::string with_reply = R"({"messages": )" + turns + R"(, {"role": "assistant", "content": "b"}]})";
  CHECK(tokenized(with_reply).tokens_hash() == hash);
  CHECK(tokenized(with_reply).rows()[0].prompt == model->vocabulary.encode_chat(input.conversation()));
  CHECK_REFUSED(tokenized(with_reply + "\n" + R"({"messages": "a", "answer": "b"})"), "mix conversations");
  CHECK_REFUSED(tokenized(R"({"prompt": [{"from": "human"}], "answer": "b"})"), "a list of turns");
}

TEST_SUITE_END();
