#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <functional>
#include <string>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/families/model.hpp"
#include "core/math/random.hpp"

namespace llmx::testing {

fs::path fixture(const std::string& name);
/// In the shared folder beside the checkout, which may be absent.
fs::path shared_file(const std::string& name);
/// The folder of a model that is already in the Hugging Face cache; empty if it is not.
fs::path cached_model(const std::string& id);

constexpr std::string_view kSkipMark = "SKIPPED: ";
/// Says why a case is skipped, and gives `condition` back. `./run test` lists the reasons at its end.
bool skip_if(bool condition, const std::string& reason);

/// False, with a note, under a sanitizer, whose own memory would be counted.
bool can_measure_memory();

/// Asks every few milliseconds, for up to a minute; ten under a sanitizer, where training is thirty times as slow.
bool eventually(const std::function<bool()>& condition);

/// Of this process.
long threads_now();

/// Removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const fs::path& path() const { return path_; }
  fs::path operator/(const std::string& name) const { return path_ / name; }

 private:
  fs::path path_;
};

struct Machine {
  ThreadPool pool{2};
  Compute compute{pool};
  TemporaryFolder folder;
};

std::string read_bytes(const fs::path& path);
Matrix random_matrix(Random& random, Index rows, Index cols, float spread = 1);
/// Infinite if the shapes differ or a value is NaN.
float largest_difference(const Matrix& a, const Matrix& b);
/// Every tensor random, biases and norms too.
Parameters random_parameters(const Config& config, std::uint64_t seed);

/// A few seeded changes of single bytes, and sometimes a cut.
std::string damage(std::string bytes, Random& random, std::size_t within);

}  // namespace llmx::testing

#define CHECK_HAS(text, part) \
  CHECK(doctest::String(std::string(text).c_str()) == doctest::Contains(std::string(part).c_str()))
#define CHECK_REFUSED(expression, part) CHECK_HAS(llmx::error_of([&] { expression; }), part)
