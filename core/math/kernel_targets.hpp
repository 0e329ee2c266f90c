#pragma once

// The instruction sets that kernels are not compiled for. Tiles are arrays of vectors, which scalable sets do not
// allow. The other variants add nothing here.
#define HWY_DISABLED_TARGETS \
  (HWY_ALL_SVE | HWY_RVV | HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
