#include <hwy/targets.h>

#include <numbers>

#include "core/math/functions.hpp"
#include "core/math/kernels.hpp"
#include "core/math/masked_products.hpp"
#include "core/math/packed_matrix.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("math");

namespace {

void on_every_instruction_set(const std::function<void()>& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    INFO(std::string(hwy::TargetName(target)));
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace

TEST_CASE_FIXTURE(Machine, "products of any shape equal Eigen's") {
  on_every_instruction_set([&] {
    Random random(1);
    for (int trial = 0; trial < 40; ++trial) {
      const Index rows = 1 + random.below(trial % 8 == 0 ? 200 : 20);
      const Index depth = 1 + random.below(trial % 8 == 1 ? 900 : 30);
      const Index cols = 1 + random.below(110);
      const Matrix a = random_matrix(random, rows, depth);
      const Matrix b = random_matrix(random, depth, cols);
      const Matrix bias = random_matrix(random, 1, cols);
      const Matrix expected = a.lazyProduct(b);
      const PackedMatrix packed(b);
      CHECK(largest_difference(packed.multiply(a, bias, pool), expected + bias.replicate(rows, 1)) < 2e-4);
      CHECK(largest_difference(product_with_transpose(a, Matrix(b.transpose()), pool), expected) < 2e-4);
      CHECK(largest_difference(transpose_product(Matrix(a.transpose()), b, pool), expected) < 2e-4);
      CHECK(largest_difference(PackedMatrix::transpose_of(b).multiply_by_transpose(a, pool), expected) < 2e-4);

      const Index band = depth - depth / 3;
      const Matrix of_band = a.rightCols(band).lazyProduct(b.bottomRows(band));
      CHECK(largest_difference(packed.multiply_band(a.rightCols(band), depth / 3, pool), of_band) < 2e-4);
      CHECK(largest_difference(packed.read_block({depth / 3, cols / 2, band, cols - cols / 2}),
                               b.bottomRightCorner(band, cols - cols / 2)) == 0);
    }
  });
}

TEST_CASE_FIXTURE(Machine, "a product that is cut up both ways equals Eigen's, and each row is as it would be alone") {
  on_every_instruction_set([&] {
    Random random(31);
    const Matrix a = random_matrix(random, 197, 1700, 0.2F);
    const Matrix b = random_matrix(random, 1700, 301, 0.2F);
    const Matrix whole = product(a, b, pool);
    CHECK(largest_difference(whole, a * b) < 1e-4);
    CHECK(largest_difference(whole.row(190), product(a.row(190), b, pool)) == 0);
  });
}

TEST_CASE_FIXTURE(Machine, "borrowed values, in either order and at any alignment, give a packed copy's bits") {
  on_every_instruction_set([&] {
    Random random(33);
    for (int trial = 0; trial < 24; ++trial) {
      const Index depth = 1 + random.below(trial % 3 == 0 ? 1500 : 30);
      const Index cols = 1 + random.below(300);
      const Matrix a = random_matrix(random, 1 + random.below(110), depth);
      const Matrix b = random_matrix(random, depth, cols);
      const Matrix bias = random_matrix(random, 1, cols);
      const bool transposed = trial % 2 == 1;
      const Matrix stored = transposed ? Matrix(b.transpose()) : b;
      const std::size_t shift = random.below(4);
      const auto file = std::make_shared<std::vector<std::byte>>(shift + stored.size() * sizeof(float));
      std::ranges::copy(std::as_bytes(all_values(stored)), file->data() + shift);

      const PackedMatrix packed(b);
      const PackedMatrix borrowed(depth, cols, Precision::float32,
                                  {{file, file->data() + shift}, transposed ? 1 : cols, transposed ? depth : 1});
      CHECK(largest_difference(borrowed.multiply(a, bias, pool), packed.multiply(a, bias, pool)) == 0);
      const Index band = depth - depth / 3;
      CHECK(largest_difference(borrowed.multiply_band(a.rightCols(band), depth / 3, pool),
                               packed.multiply_band(a.rightCols(band), depth / 3, pool)) == 0);
      CHECK(largest_difference(borrowed.read_block({depth / 3, cols / 2, band, cols - cols / 2}),
                               b.bottomRightCorner(band, cols - cols / 2)) == 0);
    }
  });
}

TEST_CASE_FIXTURE(Machine, "norms, activations, sums and Adam of any length equal their formulas in Eigen") {
  on_every_instruction_set([&] {
    Random random(32);
    for (Index width = 1; width < 70; ++width) {
      const Matrix x = random_matrix(random, 1, width, 6);
      const Matrix scale = random_matrix(random, 1, width);
      const Matrix shift = random_matrix(random, 1, width);
      const Matrix centred = x.array() - x.mean();
      const float deviation = std::sqrt(centred.array().square().mean() + 0.01F);
      const Matrix unit = centred / deviation;
      CHECK(largest_difference(layer_norm(x, scale, shift, 0.01F), unit.cwiseProduct(scale) + shift) < 1e-5);
      CHECK(largest_difference(rms_norm(x, scale, 0.01F),
                               x.cwiseProduct(scale) / std::sqrt(x.array().square().mean() + 0.01F)) < 1e-5);
      CHECK(largest_difference(activate(Activation::silu, x, pool), x.array() / (1 + (-x).array().exp())) < 2e-6);
      CHECK(largest_difference(activate(Activation::gelu_exact, x, pool), x.unaryExpr([](float value) {
              return value * std::erfc(-value / std::numbers::sqrt2_v<float>) / 2;
            })) < 2e-6);

      Matrix gradient = shift;
      Matrix sums = Matrix::Zero(1, width);
      kernels::normalize_backward(all_values(x), {scale.data(), shift.data(), 0.01F, true}, gradient.data(),
                                  sums.data());
      const Matrix scaled = shift.cwiseProduct(scale);
      CHECK(largest_difference(
                gradient,
                (scaled.array() - scaled.mean() - unit.array() * scaled.cwiseProduct(unit).mean()) / deviation) < 1e-5);
      kernels::add(all_values(x), sums.data());
      CHECK(largest_difference(sums, shift.cwiseProduct(unit) + x) < 1e-5);

      Matrix mean = shift;
      Matrix square = shift.cwiseAbs();
      Matrix values = scale;
      kernels::adam({0.5F, 0.9F, 0.98F, 2, 0.1F, 0.99F}, all_values(x), mean.data(), square.data(), values.data());
      CHECK(largest_difference(mean, 0.9F * shift + 0.05F * x) < 1e-5);
      CHECK(largest_difference(square, 0.98F * shift.cwiseAbs() + 0.005F * x.cwiseAbs2()) < 1e-5);
      CHECK(largest_difference(values, 0.99F * scale.array() - 0.1F * mean.array() / (2 * square.array()).sqrt()) <
            1e-5);
    }
  });
}

TEST_CASE("the softmax's exponential is right to a few last bits over its whole range") {
  on_every_instruction_set([&] {
    for (int step = 0; step < 7900; ++step) {
      const float x = -0.01F * step;
      const Matrix shares = softmax_rows((Matrix(1, 2) << 0, x).finished());
      REQUIRE(std::abs(shares(0, 1) / shares(0, 0) / std::exp(1.0 * x) - 1) < 4e-7);
    }
  });
}

TEST_CASE("every finite float16 widens to its own value") {
  for (int bits = 0; bits < 0x10000; ++bits) {
    const auto half = std::bit_cast<Eigen::half>(static_cast<std::uint16_t>(bits));
    float widened = 0;
    kernels::widen(reinterpret_cast<const std::byte*>(&half), Precision::float16, {&widened, 1});
    if (std::isfinite(static_cast<float>(half))) REQUIRE(widened == static_cast<float>(half));
  }
}

TEST_CASE_FIXTURE(Machine, "half-precision weights multiply as the values that they read back as") {
  on_every_instruction_set([&] {
    Random random(2);
    const Matrix a = random_matrix(random, 5, 9);
    const Matrix b = random_matrix(random, 9, 53);
    for (const Precision precision : {Precision::float16, Precision::bfloat16}) {
      std::vector<std::uint16_t> bits;
      for (const float value : b.reshaped<Eigen::RowMajor>()) {
        bits.push_back(precision == Precision::float16 ? Eigen::half(value).x : Eigen::bfloat16(value).value);
      }
      PackedMatrix packed(9, 53, precision);
      packed.write_block({0, 0, 9, 53}, bits.data(), 53, 1);
      CHECK(largest_difference(packed.unpack(), b) < 0.005);
      CHECK(largest_difference(packed.multiply(a, Matrix(), pool), a.lazyProduct(packed.unpack())) < 1e-5);
    }
  });
}

TEST_CASE("softmax sums to 1 and masks exactly, even when every score is about -1e6") {
  on_every_instruction_set([] {
    Random random(3);
    for (const float offset : {0.0F, -1e6F, 1e6F}) {
      for (Index cols = 1; cols < 40; cols += 3) {
        Matrix scores = random_matrix(random, 1, cols, 8).array() + offset;
        scores.rightCols(cols / 2).setConstant(-INFINITY);
        const Matrix expected = scores.unaryExpr([peak = scores.maxCoeff()](float x) { return std::exp(x - peak); });
        const Matrix weights = softmax_rows(scores);
        CHECK(largest_difference(weights, expected / expected.sum()) < 1e-6);
        CHECK(largest_magnitude(weights.rightCols(cols / 2)) == 0);
      }
    }
  });
}

TEST_CASE_FIXTURE(Machine, "GELU follows its tanh formula out to huge inputs") {
  on_every_instruction_set([&] {
    Random random(4);
    Matrix x = random_matrix(random, 1, 203, 9);
    x.leftCols(4) << -1e9F, -300, 0, 300;
    const Matrix expected = x.unaryExpr([](double v) {
      return static_cast<float>(0.5 * v *
                                (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (v + 0.044715 * v * v * v))));
    });
    CHECK(largest_difference(activate(Activation::gelu_tanh, x, pool), expected) < 3e-6);
  });
}

TEST_CASE("the pool runs each task once, also when nested or shared, and passes on an exception") {
  ThreadPool pool(4);
  std::vector<std::atomic<int>> runs(64);
  const auto work = [&] {
    for (int round = 0; round < 300; ++round) {
      pool.for_each(8, [&](Index outer) { pool.for_each(8, [&](Index inner) { ++runs[outer * 8 + inner]; }); });
    }
  };
  std::thread other(work);
  work();
  other.join();
  CHECK(std::ranges::all_of(runs, [](const auto& count) { return count == 600; }));
  CHECK_THROWS_AS(pool.for_each(9, [](Index) { throw std::range_error("task"); }), std::range_error);
  CHECK_NOTHROW(pool.for_each(9, [](Index) {}));
}

TEST_CASE_FIXTURE(Machine, "products under a causal mask have the bits of whole ones") {
  Random random(5);
  for (const auto& [queries, keys] : {std::pair<Index, Index>{95, 95}, {96, 96}, {145, 145}, {130, 171}}) {
    const auto masked = [&](Matrix cells) {
      for (Index query = 0; query < queries; ++query) cells.row(query).tail(queries - query - 1).setZero();
      return cells;
    };
    const Matrix q = random_matrix(random, queries, 9);
    const Matrix k = random_matrix(random, keys, 9);
    const Matrix dots = masked(product_with_transpose(q, k, pool));
    CHECK(largest_difference(masked(product_with_transpose(q, k, Mask::causal, pool)), dots) == 0);
    CHECK(largest_difference(product(dots, k, Mask::causal, pool), product(dots, k, pool)) == 0);
  }
}

TEST_SUITE_END();
