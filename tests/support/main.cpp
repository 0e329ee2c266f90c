#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

#include "tests/support/support.hpp"

namespace {

/// A run in which nothing was checked, because every case found something missing, is a skip and not a pass.
struct SkipDetector : doctest::IReporter {
  explicit SkipDetector(const doctest::ContextOptions& /*options*/) {}
  void test_run_end(const doctest::TestRunStats& stats) override {
    constexpr int kSkipped = 77;
    if (stats.numAsserts > 0 || stats.numTestCasesFailed > 0) return;
    std::fflush(nullptr);
    std::_Exit(stats.numTestCasesPassingFilters > 0 ? kSkipped : EXIT_FAILURE);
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
  void log_message(const doctest::MessageData&) override {}
  void test_case_skipped(const doctest::TestCaseData&) override {}
};

}  // namespace

int main(int argc, char** argv) {
  doctest::registerReporter<SkipDetector>("skips", 1, /*isReporter=*/false);
  return doctest::Context(argc, argv).run();
}
