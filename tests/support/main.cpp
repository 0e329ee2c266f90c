#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>

#include "tests/support/support.hpp"

namespace {

/// A run that checked nothing is a skip if its cases lacked what they need, and otherwise a failure.
struct SkipDetector : doctest::IReporter {
  explicit SkipDetector(const doctest::ContextOptions& /*options*/) {}
  void test_run_end(const doctest::TestRunStats& stats) override {
    constexpr int kSkipped = 77;
    if (stats.numTestCasesFailed > 0 || stats.numAsserts > 0) return;
    std::cout.flush();
    std::_Exit(has_skipped ? kSkipped : EXIT_FAILURE);
  }
  void log_message(const doctest::MessageData& message) override {
    if (std::string_view(message.m_string.c_str()).starts_with(llmx::testing::kSkipMark)) has_skipped = true;
  }
  void report_query(const doctest::QueryData&) override {}
  void test_run_start() override {}
  void test_case_start(const doctest::TestCaseData&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_end(const doctest::CurrentTestCaseStats&) override {}
  void test_case_exception(const doctest::TestCaseException&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData&) override {}
  void test_case_skipped(const doctest::TestCaseData&) override {}

  bool has_skipped = false;
};

}  // namespace

int main(int argc, char** argv) {
  doctest::registerReporter<SkipDetector>("skips", 1, /*isReporter=*/false);
  return doctest::Context(argc, argv).run();
}
