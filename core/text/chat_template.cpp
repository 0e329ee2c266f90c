#include <fmt/chrono.h>
#include <ctime>
#include <mutex>
#include "core/base/error.hpp"
#include "core/base/utf8.hpp"
#include "core/text/chat.hpp"

// What cmake/minja.cmake makes minja call.
namespace minja {
namespace {

/// The limits of what this thread parses or renders while the budget lives.
class Budget {
 public:
  /// Not a std::exception, which minja would catch and lengthen at every level.
  struct Exceeded {
    const char* how;
  };
  static constexpr double kStep = 128;  // as much as so many bytes of text
  static constexpr std::ptrdiff_t kLongestToken = 4096;

  Budget() { current() = this; }
  ~Budget() {
    for (const auto& empty : containers_) empty();
    current() = nullptr;
  }
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;

  static void spend(double bytes) {
    current()->left_ -= std::max(0.0, bytes);
    if (current()->left_ < 0) throw Exceeded{"runs too long, or makes too much text"};
  }
  template <class Value>
  static Value paid(Value value) {
    spend(kStep + length_of(value));
    return value;
  }
  static void search(const auto& part, const auto& whole) { spend(length_of(part) * length_of(whole) / 64); }
  static void count_expression() {
    if (--current()->expressions_left_ < 0) throw Exceeded{"has too many expressions"};
  }
  /// It is emptied at the end, so that no container is destroyed by another.
  template <class Container>
  static void keep(const std::shared_ptr<Container>& container) {
    spend(kStep);
    current()->containers_.emplace_back([container] { *container = Container(); });
  }

  struct Level {
    Level() {
      spend(kStep);
      if (--current()->levels_left_ < 0) throw Exceeded{"nests or recurses too deeply"};
    }
    ~Level() { ++current()->levels_left_; }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
  };

 private:
  static Budget*& current() {
    thread_local Budget* budget =
        nullptr;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): minja passes nothing on
    return budget;
  }
  static double length_of(const auto& value) { return value.is_string() ? static_cast<double>(value.size()) : 0; }

  double left_ = 128e6;
  int levels_left_ = 200, expressions_left_ = 5000;
  std::vector<std::function<void()>> containers_;
};

/// The lowest number over −1 would overflow.
std::int64_t divisor(std::int64_t number) {
  if (number == 0 || number == -1) throw std::runtime_error(fmt::format("Division by {}", number));
  return number;
}

std::string without_space(std::string_view text, bool left, bool right) {
  if (left) text = llmx::utf8::without_leading_space(text);
  return std::string(right ? llmx::utf8::without_trailing_space(text) : text);
}

}  // namespace
}  // namespace minja

#include <minja.hpp>

namespace llmx {
namespace {

/// Not strftime, which ends the program on Windows if it does not know the format.
std::string now_as(const std::string& format) {
  if (format.find_first_of("{}") != std::string::npos) throw Error("A date's format has braces");
  const std::time_t now = std::time(nullptr);
  return fmt::format(fmt::runtime("{:%%" + format + "}"), *std::localtime(&now)).substr(1);  // fmt wants a % first
}

}  // namespace

struct ChatTemplate::Program {
  std::function<std::string()> read;
  std::map<std::string, std::string> tokens;
  std::string source;
  std::mutex mutex;
  std::shared_ptr<minja::TemplateNode> parsed;

  const minja::TemplateNode& root() {
    constexpr std::size_t kLongest = 100'000;
    const std::scoped_lock lock(mutex);
    if (parsed) return *parsed;
    const std::string text = read();
    if (text.size() > kLongest) throw minja::Budget::Exceeded{"is longer than the limit of 100,000 bytes"};
    parsed = minja::Parser::parse(text, {.trim_blocks = true, .lstrip_blocks = true, .keep_trailing_newline = false});
    return *parsed;
  }

  /// As transformers gives them.
  minja::Value variables(const Conversation& conversation) const {
    minja::Value all(OrderedJson{{"messages", describe_conversation(conversation)}, {"add_generation_prompt", true}});
    for (const auto& [name, text] : tokens) all.set(name, text);
    all.set("strftime_now", minja::Value::callable([](const auto& /*context*/, minja::ArgumentsValue& arguments) {
              return minja::Value(now_as(arguments.args.at(0).get<std::string>()));
            }));
    return all;
  }
};

ChatTemplate::ChatTemplate(std::function<std::string()> read, std::map<std::string, std::string> tokens,
                           std::string source)
    : program_(std::make_shared<Program>()) {
  std::tie(program_->read, program_->tokens, program_->source) =
      std::tuple(std::move(read), std::move(tokens), std::move(source));
}

std::string ChatTemplate::render(const Conversation& conversation) const {
  std::string fault;
  try {
    const minja::Budget budget;
    std::string text = program_->root().render(minja::Context::make(program_->variables(conversation)));
    if (!text.empty()) return text;
    fault = "writes nothing";
  } catch (const minja::Budget::Exceeded& exceeded) {
    fault = exceeded.how;
  } catch (const std::exception& error) {
    const std::string_view message = error.what();  // which goes on with an excerpt for every level
    fault = fmt::format("fails with \"{:.300}\"", utf8::escape_stray_bytes(message.substr(0, message.find(":\n"))));
  }
  throw Error("The chat template in {} {}. Change the conversation or the template, or give the model plain text.",
              program_->source, fault);
}

}  // namespace llmx
