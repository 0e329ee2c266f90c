#include "core/math/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <tuple>

#include "core/math/kernel_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/math/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace llmx::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::ptrdiff_t;
using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;

constexpr Tag kTag;
constexpr ptrdiff_t kLanes = hn::MaxLanes(kTag);
constexpr int kPanelVectors = 3;
constexpr ptrdiff_t kPanelWidth = kPanelVectors * kLanes;
#ifdef __wasm_relaxed_simd__
// On x86 a browser has fewer than 16 registers to give, and is slower on a larger or an unrolled tile.
constexpr int kTileRows = 3;
constexpr int kDepthUnroll = 1;
#else
// The sums, one panel row and one broadcast value fill the registers.
constexpr int kTileRows = HWY_ARCH_WASM || (HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3) ? 4 : 8;
// Unrolled, clang keeps one of the sums in memory on x86.
constexpr int kDepthUnroll = HWY_COMPILER_CLANG && HWY_ARCH_X86 ? 1 : 4;
#endif
// A slice of the panel this deep stays in the first-level cache while every tile of rows passes over it.
constexpr ptrdiff_t kSliceDepth = 4608 / kPanelWidth;

/// Highway does not use WebAssembly's relaxed one.
HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector sum) {
#ifdef __wasm_relaxed_simd__
  return {__builtin_wasm_relaxed_madd_f32x4(a.raw, b.raw, sum.raw)};
#else
  return hn::MulAdd(a, b, sum);
#endif
}

template <class Stored>
HWY_INLINE Vector load_stored(const Stored* values) {
  if constexpr (hwy::IsSame<Stored, float>()) {
    return hn::LoadU(kTag, values);
  } else {
    return hn::PromoteTo(kTag, hn::LoadU(hn::Rebind<Stored, Tag>(), values));
  }
}

HWY_INLINE Vector load_up_to(const float* values, ptrdiff_t count) {
  return count >= kLanes ? hn::LoadU(kTag, values) : hn::LoadN(kTag, values, count);
}

HWY_INLINE void store_up_to(Vector vector, float* values, ptrdiff_t count) {
  if (count >= kLanes) {
    hn::StoreU(vector, kTag, values);
  } else {
    hn::StoreN(vector, kTag, values, count);
  }
}

/// A wide row spans several cache lines. They go to the second level, where they do not push out the slice in use.
template <class Stored>
HWY_INLINE void prefetch_row(const std::byte* row) {
  constexpr ptrdiff_t kLine = 64;
  constexpr ptrdiff_t kLines = kPanelWidth * sizeof(Stored) / kLine;
  if constexpr (kLines > 1) {
    HWY_UNROLL(3) for (ptrdiff_t line = 0; line < kLines; ++line) __builtin_prefetch(row + line * kLine, 0, 2);
  } else {
    hwy::Prefetch(row);
  }
}

struct Slice {
  ptrdiff_t begin, end;
  const std::byte* prefetch;  // this tile's share of the next slice
  ptrdiff_t prefetch_step;
  const float* from;
  ptrdiff_t from_stride;
  float* to;
  ptrdiff_t to_stride;
};

template <class Stored, int Rows, int Vectors>
HWY_NOINLINE void multiply_tile(const PanelProduct& p, ptrdiff_t row, const Slice& slice) {
  // Only the last vector of a row can be short.
  const ptrdiff_t last_lanes = p.cols - (Vectors - 1) * kLanes;
  const auto lanes = [&](int v) { return v + 1 < Vectors ? kLanes : last_lanes; };
  Vector sums[Rows][Vectors];
  HWY_UNROLL(8) for (int r = 0; r < Rows; ++r) {
    HWY_UNROLL(6) for (int v = 0; v < Vectors; ++v) {
      sums[r][v] = slice.from != nullptr ? load_up_to(slice.from + (row + r) * slice.from_stride + v * kLanes, lanes(v))
                                         : hn::Zero(kTag);
    }
  }
  const ptrdiff_t row_stride = p.left_row_stride;
  const ptrdiff_t depth_stride = p.left_depth_stride;
  const ptrdiff_t prefetch_step = slice.prefetch_step;
  const ptrdiff_t next_panel = p.next_panel;
  const float* left = p.left + row * row_stride + slice.begin * depth_stride;
  const Stored* panel = reinterpret_cast<const Stored*>(p.panel) + slice.begin * kPanelWidth;
  const std::byte* prefetch = slice.prefetch;
  HWY_UNROLL(kDepthUnroll) for (ptrdiff_t remaining = slice.end - slice.begin; remaining > 0; --remaining) {
    Vector weights[Vectors];
    HWY_UNROLL(6) for (int v = 0; v < Vectors; ++v) {
      weights[v] = load_stored(panel + v / kPanelVectors * next_panel + v % kPanelVectors * kLanes);
    }
    if constexpr (Vectors <= kPanelVectors) prefetch_row<Stored>(prefetch);
    HWY_UNROLL(8) for (int r = 0; r < Rows; ++r) {
      const Vector value = hn::Set(kTag, left[r * row_stride]);
      HWY_UNROLL(6) for (int v = 0; v < Vectors; ++v) sums[r][v] = multiply_add(value, weights[v], sums[r][v]);
    }
    left += depth_stride;
    panel += kPanelWidth;
    prefetch += prefetch_step;
  }
  const ptrdiff_t to_stride = slice.to_stride;
  float* to = slice.to + row * to_stride;
  HWY_UNROLL(8) for (int r = 0; r < Rows; ++r) {
    HWY_UNROLL(6) for (int v = 0; v < Vectors; ++v) {
      store_up_to(sums[r][v], to + r * to_stride + v * kLanes, lanes(v));
    }
  }
}

template <class Stored, int Vectors>
void multiply_rows(const PanelProduct& p) {
  constexpr ptrdiff_t kRowBytes = kPanelWidth * sizeof(Stored);
  const ptrdiff_t step = kRowBytes / std::max<ptrdiff_t>(1, p.rows / kTileRows);
  // Between slices the sums wait here, side by side. The rows of `out` lie far apart, and would miss the cache.
  HWY_ALIGN float waiting[kMostRows * kPanelWidth];
  for (ptrdiff_t begin = 0; begin < p.depth; begin += kSliceDepth) {
    const ptrdiff_t end = std::min(p.depth, begin + kSliceDepth);
    Slice slice{begin, end, p.panel + end * kRowBytes, step, waiting, kPanelWidth, waiting, kPanelWidth};
    if (begin == 0) std::tie(slice.from, slice.from_stride) = std::pair(p.start, p.start_stride);
    if (end == p.depth) std::tie(slice.to, slice.to_stride) = std::pair(p.out, p.out_stride);
    ptrdiff_t row = 0;
    for (; row + kTileRows <= p.rows; row += kTileRows, slice.prefetch += step * (end - begin)) {
      multiply_tile<Stored, kTileRows, Vectors>(p, row, slice);
    }
    for (; row + 2 <= p.rows; row += 2) multiply_tile<Stored, 2, Vectors>(p, row, slice);
    if (row < p.rows) multiply_tile<Stored, 1, Vectors>(p, row, slice);
  }
}

template <class Stored>
void multiply_stored(const PanelProduct& p) {
  if (p.cols > kPanelWidth) {
    const Slice whole{0, p.depth, p.panel, 0, p.start, p.start_stride, p.out, p.out_stride};
    (p.rows == 1 ? multiply_tile<Stored, 1, 2 * kPanelVectors>
                 : multiply_tile<Stored, kFewRows, 2 * kPanelVectors>)(p, 0, whole);
  } else if (p.cols > 2 * kLanes) {
    multiply_rows<Stored, 3>(p);
  } else if (p.cols > kLanes) {
    multiply_rows<Stored, 2>(p);
  } else {
    multiply_rows<Stored, 1>(p);
  }
}

/// e^x = 2^n · e^r with |r| ≤ ½ ln 2, for x up to 80. It flushes to 0 before its results turn denormal, which is slow.
HWY_INLINE Vector exp_or_zero(Vector x) {
  constexpr float kRounder = 12582912;  // 1.5 · 2^23: adding it leaves the nearest whole number in the low bits
  const hn::RebindToSigned<Tag> whole;
  const Vector shifted = hn::MulAdd(x, hn::Set(kTag, 1.44269504F), hn::Set(kTag, kRounder));
  const Vector n = hn::Sub(shifted, hn::Set(kTag, kRounder));
  const Vector r = hn::MulAdd(n, hn::Set(kTag, 2.12194440e-4F), hn::MulAdd(n, hn::Set(kTag, -0.693359375F), x));
  Vector series = hn::Set(kTag, 1.0F / 5040);
  for (const float term : {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
    series = hn::MulAdd(series, r, hn::Set(kTag, term));
  const Vector power = hn::BitCast(kTag, hn::ShiftLeft<23>(hn::Add(hn::BitCast(whole, shifted), hn::Set(whole, 127))));
  return hn::IfThenZeroElse(hn::Lt(x, hn::Set(kTag, -80.0F)), hn::Mul(series, power));
}

/// Calls step(first, lanes) for each vector's worth of `count` values. Only the last call can have fewer than kLanes.
template <class Step>
HWY_INLINE void for_each_vector(ptrdiff_t count, const Step& step) {
  ptrdiff_t first = 0;
  for (; first + kLanes <= count; first += kLanes) step(first, kLanes);
  if (first < count) step(first, count - first);
}

struct Spread {
  Vector mean, inverse_deviation;
};

HWY_INLINE Spread spread_of(std::span<const float> row, const NormWeights& weights) {
  const ptrdiff_t count = std::ssize(row);
  Vector sum = hn::Zero(kTag);
  if (weights.centres)
    for_each_vector(count,
                    [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR { sum = hn::Add(sum, load_up_to(&row[i], lanes)); });
  const Vector mean = hn::Set(kTag, hn::ReduceSum(kTag, sum) / count);
  Vector squares = hn::Zero(kTag);
  for_each_vector(count, [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    const Vector centred =
        hn::Sub(lanes == kLanes ? hn::LoadU(kTag, &row[i]) : hn::LoadNOr(mean, kTag, &row[i], lanes), mean);
    squares = hn::MulAdd(centred, centred, squares);
  });
  return {mean, hn::Set(kTag, 1 / std::sqrt(hn::ReduceSum(kTag, squares) / count + weights.epsilon))};
}

constexpr float kGeluLinear = 1.5957691216F;  // 2·√(2/π)
constexpr float kGeluCubic = kGeluLinear * 0.044715F;

HWY_INLINE Vector logistic(Vector x) {
  const Vector one = hn::Set(kTag, 1.0F);
  return hn::Div(one, hn::Add(one, exp_or_zero(hn::Min(hn::Neg(x), hn::Set(kTag, 60.0F)))));
}

/// ½(1 + tanh u) is the logistic function of 2u.
HWY_INLINE Vector gelu_gate(Vector x) {
  return logistic(hn::Mul(x, hn::MulAdd(hn::Mul(x, x), hn::Set(kTag, kGeluCubic), hn::Set(kTag, kGeluLinear))));
}

HWY_INLINE Vector normal_density(Vector x) {
  return hn::Mul(hn::Set(kTag, 0.3989422804F), exp_or_zero(hn::Mul(hn::Mul(x, x), hn::Set(kTag, -0.5F))));
}

/// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
HWY_INLINE Vector normal_share_below(Vector x) {
  const Vector one = hn::Set(kTag, 1.0F);
  const Vector t = hn::Div(one, hn::MulAdd(hn::Abs(x), hn::Set(kTag, 0.2316419F), one));
  Vector series = hn::Set(kTag, 1.330274429F);
  for (const float term : {-1.821255978F, 1.781477937F, -0.356563782F, 0.319381530F})
    series = hn::MulAdd(series, t, hn::Set(kTag, term));
  const Vector tail = hn::Mul(normal_density(x), hn::Mul(series, t));
  return hn::IfThenElse(hn::Lt(x, hn::Zero(kTag)), tail, hn::Sub(one, tail));
}

/// x becomes x · Gate(x).
template <Vector (*Gate)(Vector)>
HWY_INLINE void apply_gate(std::span<float> values) {
  for_each_vector(std::ssize(values), [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    const Vector x = load_up_to(&values[i], lanes);
    store_up_to(hn::Mul(x, Gate(x)), &values[i], lanes);
  });
}

HWY_INLINE Vector gelu_slope(Vector x) {
  const Vector gate = gelu_gate(x);
  const Vector inner_slope = hn::MulAdd(hn::Mul(x, x), hn::Set(kTag, 3 * kGeluCubic), hn::Set(kTag, kGeluLinear));
  return hn::MulAdd(hn::Mul(x, inner_slope), hn::NegMulAdd(gate, gate, gate), gate);
}

HWY_INLINE Vector gelu_exact_slope(Vector x) { return hn::MulAdd(x, normal_density(x), normal_share_below(x)); }

HWY_INLINE Vector silu_slope(Vector x) {
  const Vector gate = logistic(x);
  return hn::MulAdd(x, hn::NegMulAdd(gate, gate, gate), gate);
}

template <Vector (*Slope)(Vector)>
HWY_INLINE void apply_slope(std::span<const float> input, std::span<float> gradient) {
  for_each_vector(std::ssize(input), [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    store_up_to(hn::Mul(Slope(load_up_to(&input[i], lanes)), load_up_to(&gradient[i], lanes)), &gradient[i], lanes);
  });
}

}  // namespace

ptrdiff_t PanelWidth() { return kPanelWidth; }

void MultiplyPanel(const PanelProduct& product) {
  switch (product.precision) {
    case Precision::float32: multiply_stored<float>(product); break;
    case Precision::float16: multiply_stored<hwy::float16_t>(product); break;
    case Precision::bfloat16: multiply_stored<hwy::bfloat16_t>(product); break;
  }
}

float Softmax(std::span<float> row) {
  const ptrdiff_t count = std::ssize(row);
  float* values = row.data();
  const Vector masked = hn::Set(kTag, -std::numeric_limits<float>::infinity());
  const auto load = [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    return lanes == kLanes ? hn::LoadU(kTag, values + i) : hn::LoadNOr(masked, kTag, values + i, lanes);
  };
  Vector peak = masked;
  for_each_vector(count, [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR { peak = hn::Max(peak, load(i, lanes)); });
  peak = hn::MaxOfLanes(kTag, peak);

  // A short last vector stays in its register: storing part of one and loading it again is slow.
  Vector total = hn::Zero(kTag);
  Vector last = total;
  for_each_vector(count, [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    last = exp_or_zero(hn::Sub(load(i, lanes), peak));
    total = hn::Add(total, last);
    if (lanes == kLanes) hn::StoreU(last, kTag, values + i);
  });
  const float sum = hn::ReduceSum(kTag, total);
  const Vector scale = hn::Set(kTag, 1 / sum);
  for_each_vector(count, [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    store_up_to(hn::Mul(lanes == kLanes ? hn::LoadU(kTag, values + i) : last, scale), values + i, lanes);
  });
  return hn::GetLane(peak) + std::log(sum);
}

void Normalize(std::span<const float> row, const NormWeights& weights, float* out) {
  const Spread spread = spread_of(row, weights);
  for_each_vector(std::ssize(row), [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    const Vector unit = hn::Mul(hn::Sub(load_up_to(&row[i], lanes), spread.mean), spread.inverse_deviation);
    const Vector shift = weights.shift != nullptr ? load_up_to(weights.shift + i, lanes) : hn::Zero(kTag);
    store_up_to(hn::MulAdd(unit, load_up_to(weights.scale + i, lanes), shift), out + i, lanes);
  });
}

void NormalizeBackward(std::span<const float> row, const NormWeights& weights, float* gradient, float* scale_gradient) {
  const ptrdiff_t count = std::ssize(row);
  const Spread spread = spread_of(row, weights);
  const auto unit = [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    return hn::Mul(hn::Sub(load_up_to(&row[i], lanes), spread.mean), spread.inverse_deviation);
  };
  const auto scaled = [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    return hn::Mul(load_up_to(gradient + i, lanes), load_up_to(weights.scale + i, lanes));
  };
  Vector along_mean = hn::Zero(kTag);
  Vector along_unit = hn::Zero(kTag);
  for_each_vector(count, [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    along_mean = hn::Add(along_mean, scaled(i, lanes));
    along_unit = hn::MulAdd(scaled(i, lanes), unit(i, lanes), along_unit);
    if (scale_gradient == nullptr) return;
    store_up_to(hn::MulAdd(load_up_to(gradient + i, lanes), unit(i, lanes), load_up_to(scale_gradient + i, lanes)),
                scale_gradient + i, lanes);
  });
  along_mean = hn::Set(kTag, weights.centres ? hn::ReduceSum(kTag, along_mean) / count : 0);
  along_unit = hn::Set(kTag, hn::ReduceSum(kTag, along_unit) / count);
  for_each_vector(count, [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    const Vector across = hn::NegMulAdd(unit(i, lanes), along_unit, hn::Sub(scaled(i, lanes), along_mean));
    store_up_to(hn::Mul(across, spread.inverse_deviation), gradient + i, lanes);
  });
}

void Adam(const AdamStep& step, std::span<const float> gradient, float* mean, float* mean_square, float* values) {
  const auto blend = [](float decay, Vector old, Vector fresh) HWY_ATTR {
    return hn::MulAdd(hn::Set(kTag, decay), old, hn::Mul(hn::Set(kTag, 1 - decay), fresh));
  };
  for_each_vector(std::ssize(gradient), [&, step](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    const Vector slope = hn::Mul(load_up_to(&gradient[i], lanes), hn::Set(kTag, step.clip));
    const Vector first = blend(step.mean_decay, load_up_to(mean + i, lanes), slope);
    const Vector second = blend(step.square_decay, load_up_to(mean_square + i, lanes), hn::Mul(slope, slope));
    const Vector size = hn::Add(hn::Sqrt(hn::Mul(second, hn::Set(kTag, step.square_correction))), hn::Set(kTag, 1e-8F));
    const Vector kept = hn::Mul(hn::Set(kTag, step.keep), load_up_to(values + i, lanes));
    store_up_to(first, mean + i, lanes);
    store_up_to(second, mean_square + i, lanes);
    store_up_to(hn::NegMulAdd(hn::Set(kTag, step.step_size), hn::Div(first, size), kept), values + i, lanes);
  });
}

void Add(std::span<const float> values, float* sums) {
  for_each_vector(std::ssize(values), [&](ptrdiff_t i, ptrdiff_t lanes) HWY_ATTR {
    store_up_to(hn::Add(load_up_to(sums + i, lanes), load_up_to(&values[i], lanes)), sums + i, lanes);
  });
}

void Gelu(std::span<float> values) { apply_gate<gelu_gate>(values); }
void GeluExact(std::span<float> values) { apply_gate<normal_share_below>(values); }
void Silu(std::span<float> values) { apply_gate<logistic>(values); }

void GeluBackward(std::span<const float> input, std::span<float> gradient) { apply_slope<gelu_slope>(input, gradient); }
void GeluExactBackward(std::span<const float> input, std::span<float> gradient) {
  apply_slope<gelu_exact_slope>(input, gradient);
}
void SiluBackward(std::span<const float> input, std::span<float> gradient) { apply_slope<silu_slope>(input, gradient); }

}  // namespace llmx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace llmx::kernels {

HWY_EXPORT(PanelWidth);
HWY_EXPORT(MultiplyPanel);

HWY_EXPORT(Softmax);
HWY_EXPORT(Normalize);
HWY_EXPORT(NormalizeBackward);
HWY_EXPORT(Adam);
HWY_EXPORT(Add);
HWY_EXPORT(Gelu);
HWY_EXPORT(GeluExact);
HWY_EXPORT(Silu);
HWY_EXPORT(GeluBackward);
HWY_EXPORT(GeluExactBackward);
HWY_EXPORT(SiluBackward);

std::ptrdiff_t panel_width() { return HWY_DYNAMIC_DISPATCH(PanelWidth)(); }
void multiply_panel(const PanelProduct& product) { HWY_DYNAMIC_DISPATCH(MultiplyPanel)(product); }
float softmax(std::span<float> row) { return HWY_DYNAMIC_DISPATCH(Softmax)(row); }
void gelu(std::span<float> values) { HWY_DYNAMIC_DISPATCH(Gelu)(values); }
void gelu_exact(std::span<float> values) { HWY_DYNAMIC_DISPATCH(GeluExact)(values); }
void silu(std::span<float> values) { HWY_DYNAMIC_DISPATCH(Silu)(values); }

void add(std::span<const float> values, float* sums) { HWY_DYNAMIC_DISPATCH(Add)(values, sums); }

void normalize(std::span<const float> row, const NormWeights& weights, float* out) {
  HWY_DYNAMIC_DISPATCH(Normalize)(row, weights, out);
}

void normalize_backward(std::span<const float> row, const NormWeights& weights, float* gradient,
                        float* scale_gradient) {
  HWY_DYNAMIC_DISPATCH(NormalizeBackward)(row, weights, gradient, scale_gradient);
}

void adam(const AdamStep& step, std::span<const float> gradient, float* mean, float* mean_square, float* values) {
  HWY_DYNAMIC_DISPATCH(Adam)(step, gradient, mean, mean_square, values);
}

void gelu_backward(std::span<const float> input, std::span<float> gradient) {
  HWY_DYNAMIC_DISPATCH(GeluBackward)(input, gradient);
}

void gelu_exact_backward(std::span<const float> input, std::span<float> gradient) {
  HWY_DYNAMIC_DISPATCH(GeluExactBackward)(input, gradient);
}

void silu_backward(std::span<const float> input, std::span<float> gradient) {
  HWY_DYNAMIC_DISPATCH(SiluBackward)(input, gradient);
}

}  // namespace llmx::kernels
#endif
