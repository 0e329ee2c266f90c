#include "tests/support/support.hpp"

#include <random>

#include "core/base/error.hpp"
#include "core/families/hub.hpp"

namespace llmx::testing {
namespace {

constexpr bool kSanitized = LLMX_SANITIZED;

}  // namespace

fs::path fixture(const std::string& name) { return fs::path(LLMX_SOURCE_DIR) / "tests" / "fixtures" / name; }

fs::path shared_file(const std::string& name) { return fs::path(LLMX_SOURCE_DIR).parent_path() / "shared" / name; }

fs::path cached_model(const std::string& id) {
  const HubRepository repository(HubSettings::from_environment(), id);
  if (!repository.cached("config.json") || !repository.cached("tokenizer.json")) return {};
  return repository.cached("model.safetensors").value_or("").parent_path();
}

bool skip_if(bool condition, const std::string& reason) {
  if (condition) MESSAGE(fmt::format("{}{}", kSkipMark, reason));
  return condition;
}

bool can_measure_memory() { return !skip_if(kSanitized, "a sanitizer's own memory would be counted"); }

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(kSanitized ? 10 : 1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

TemporaryFolder::TemporaryFolder() {
  std::random_device numbers;
  do {
    path_ = fs::temp_directory_path() / fmt::format("llm explorer test {:06x}", numbers() >> 8U);
  } while (!fs::create_directory(path_));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_bytes(const fs::path& path) { return File(path, File::Mode::read).read_all(std::size_t{1} << 30U); }

Matrix random_matrix(Random& random, Index rows, Index cols, float spread) {
  Matrix values(rows, cols);
  for (float& value : values.reshaped()) value = spread * random.symmetric();
  return values;
}

float largest_difference(const Matrix& a, const Matrix& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols() || a.hasNaN() || b.hasNaN()) return INFINITY;
  return largest_magnitude(a - b);
}

Parameters random_parameters(const Config& config, std::uint64_t seed) {
  Random random(seed);
  Parameters parameters = zero_parameters(config);
  const auto fill = [&](const TensorSpec& spec, Matrix& tensor) {
    tensor =
        random_matrix(random, spec.rows, spec.cols, 0.5F).array() + (spec.role == TensorRole::norm_scale ? 1.0F : 0.0F);
  };
  for_each_tensor(config, fill, parameters);
  return parameters;
}

std::string damage(std::string bytes, Random& random, std::size_t within) {
  constexpr std::string_view kLikely = "0123456789-.e\"[]{},:\\ \xFF";
  const int range = static_cast<int>(std::min(within, bytes.size()));
  for (int change = random.below(3); change >= 0; --change) bytes[random.below(range)] = random.pick(kLikely);
  if (random.chance(0.1F)) bytes.resize(random.below(static_cast<int>(bytes.size())));
  return bytes;
}

}  // namespace llmx::testing
