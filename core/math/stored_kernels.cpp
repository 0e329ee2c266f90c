// The loops over weights as they are stored. A large model has billions, so even copying them needs vectors.
#include <cstring>

#include "core/math/kernel_targets.hpp"
#include "core/math/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/math/stored_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace llmx::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::ptrdiff_t;

/// As bytes, since a file need not align its values.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_bytes(Tag tag, const std::byte* from) {
  return hn::BitCast(tag, hn::LoadU(hn::Repartition<std::uint8_t, Tag>(), reinterpret_cast<const std::uint8_t*>(from)));
}

/// Gives how many it has done: all but the last few.
template <class Half>
std::size_t widen_vectors(const std::byte* stored, std::span<float> out) {
  const hn::ScalableTag<float> tag;
  std::size_t at = 0;
  for (; at + hn::Lanes(tag) <= out.size(); at += hn::Lanes(tag))
    hn::StoreU(hn::PromoteTo(tag, load_bytes(hn::Rebind<Half, decltype(tag)>(), stored + 2 * at)), tag, &out[at]);
  return at;
}

template <class Bits>
bool has_full_exponent(const std::byte* stored, std::size_t count, Bits exponent) {
  Bits found = 0;
  for (std::size_t i = 0; i < count; ++i) {
    Bits bits = 0;
    std::memcpy(&bits, stored + i * sizeof bits, sizeof bits);
    found |= static_cast<Bits>((bits & exponent) == exponent);
  }
  return found != 0;
}

}  // namespace

void Widen(const std::byte* stored, Precision precision, std::span<float> out) {
  const bool is_brain = precision == Precision::bfloat16;
  std::size_t at = is_brain ? widen_vectors<hwy::bfloat16_t>(stored, out) : widen_vectors<hwy::float16_t>(stored, out);
  for (; at < out.size(); ++at) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, stored + 2 * at, sizeof bits);
    out[at] = is_brain ? hwy::BitCastScalar<float>(std::uint32_t{bits} << 16U) : hwy::F32FromF16Mem(&bits);
  }
}

bool AllFinite(const std::byte* stored, Precision precision, std::size_t count) {
  if (precision == Precision::float32) return !has_full_exponent<std::uint32_t>(stored, count, 0x7F800000);
  return !has_full_exponent<std::uint16_t>(stored, count, precision == Precision::float16 ? 0x7C00 : 0x7F80);
}

void TransposeHalves(const std::byte* from, ptrdiff_t from_stride, ptrdiff_t rows, ptrdiff_t cols, std::uint16_t* to,
                     ptrdiff_t to_stride) {
  const hn::Full128<std::uint16_t> tag;
  for (ptrdiff_t col = 0; col < cols; col += 8) {
    for (ptrdiff_t row = 0; row < rows; row += 8) {
      hn::Vec<decltype(tag)> square[8], next[8];
      HWY_UNROLL(8) for (int i = 0; i < 8; ++i) square[i] = load_bytes(tag, from + 2 * ((row + i) * from_stride + col));
      // Three perfect shuffles of its rows turn a square of eight.
      HWY_UNROLL(3) for (int shuffle = 0; shuffle < 3; ++shuffle) {
        HWY_UNROLL(4) for (ptrdiff_t i = 0; i < 4; ++i) {
          next[2 * i] = hn::InterleaveLower(tag, square[i], square[i + 4]);
          next[2 * i + 1] = hn::InterleaveUpper(tag, square[i], square[i + 4]);
        }
        HWY_UNROLL(8) for (int i = 0; i < 8; ++i) square[i] = next[i];
      }
      HWY_UNROLL(8) for (int i = 0; i < 8; ++i) hn::StoreU(square[i], tag, to + (col + i) * to_stride + row);
    }
  }
}

}  // namespace llmx::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace llmx::kernels {

HWY_EXPORT(Widen);
HWY_EXPORT(AllFinite);
HWY_EXPORT(TransposeHalves);

void widen(const std::byte* stored, Precision precision, std::span<float> out) {
  if (precision != Precision::float32) return HWY_DYNAMIC_DISPATCH(Widen)(stored, precision, out);
  std::memcpy(out.data(), stored, out.size_bytes());
}

bool all_finite(const std::byte* stored, Precision precision, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(AllFinite)(stored, precision, count);
}

void transpose_halves(const std::byte* from, std::ptrdiff_t from_stride, std::ptrdiff_t rows, std::ptrdiff_t cols,
                      std::uint16_t* to, std::ptrdiff_t to_stride) {
  HWY_DYNAMIC_DISPATCH(TransposeHalves)(from, from_stride, rows, cols, to, to_stride);
}

}  // namespace llmx::kernels
#endif
