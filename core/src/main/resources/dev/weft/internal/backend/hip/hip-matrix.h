// MFMA on the MI series, and WMMA on RDNA 3 and 4. A lane has a line of each factor, and a column of the sums.
namespace matrix {
constexpr int slots = 256 / WEFT_WAVE_SIZE;
WEFT u32 group() { return threadIdx.x % WEFT_WAVE_SIZE / 16; }

#if defined(__GFX11__)
constexpr int groups = 1;
WEFT u32 place(u32 slot) { return (2 * slot + group()) * 16 + threadIdx.x % 16; }
#else
constexpr int groups = WEFT_WAVE_SIZE / 16;
WEFT u32 place(u32 slot) { return (slots * group() + slot) * 16 + threadIdx.x % 16; }
#endif

template <class T, int count> using Vector = T __attribute__((ext_vector_type(count)));

template <int format> struct Unit : Types<format> {
  typedef typename Types<format>::Factor T;
  typedef typename Types<format>::Sum S;
#if defined(__gfx90a__) || defined(__GFX11__) || defined(__GFX12__)
  static constexpr int depth = 16;
#else
  static constexpr int depth = format == i8 ? 32 : 16;
#endif
  static constexpr int depths = depth / groups;
  typedef Vector<T, depths> Fragment;

  template <bool left, int outerStride, int depthStride> WEFT Fragment load(const T* square) {
    // The unit for doubles deals rows out in turn, so it gets them in the order that undoes this.
    const u32 lane = threadIdx.x % 16, outer = left && format == f64 ? lane % 4 * 4 + lane / 4 : lane;
    const T* line = square + outer * outerStride + group() % groups * depths * depthStride;
    if constexpr (depthStride == 1) line = (const T*) __builtin_assume_aligned(line, sizeof(Fragment) < 16 ? sizeof(Fragment) : 16);
    Fragment f;
#pragma unroll
    for (int k = 0; k < depths; k++) f[k] = line[k * depthStride];
    return f;
  }

  WEFT void multiply(S* sums, const Fragment& a, const Fragment& b) {
    Vector<S, slots> c;
    __builtin_memcpy(&c, sums, sizeof c);
#define WEFT_AS(...) __builtin_bit_cast(__VA_ARGS__, a), __builtin_bit_cast(__VA_ARGS__, b)
#define WEFT_SIGNED(...) true, __builtin_bit_cast(__VA_ARGS__, a), true, __builtin_bit_cast(__VA_ARGS__, b), c, false
#if defined(__GFX11__)
    if constexpr (format == f16) c = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(WEFT_AS(Vector<_Float16, depths>), c);
    else if constexpr (format == bf16) c = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(a, b, c);
    else c = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(WEFT_SIGNED(Vector<i32, depths / 4>));
#elif defined(__GFX12__)
    if constexpr (format == f16) c = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(WEFT_AS(Vector<_Float16, depths>), c);
    else if constexpr (format == bf16) c = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(a, b, c);
    else c = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(WEFT_SIGNED(Vector<i32, depths / 4>));
#else
    if constexpr (format == f16) c = __builtin_amdgcn_mfma_f32_16x16x16f16(WEFT_AS(Vector<_Float16, depths>), c, 0, 0, 0);
    else if constexpr (format == bf16) c = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, c, 0, 0, 0);
#if defined(__gfx90a__)
    else if constexpr (format == i8) c = __builtin_amdgcn_mfma_i32_16x16x16i8(WEFT_AS(i32), c, 0, 0, 0);
#else
    else if constexpr (format == i8) c = __builtin_amdgcn_mfma_i32_16x16x32_i8(WEFT_AS(long), c, 0, 0, 0);
#endif
    else {
#pragma unroll
      for (int k = 0; k < depths; k++) {
        if constexpr (format == f64) c = __builtin_amdgcn_mfma_f64_16x16x4f64(a[k], b[k], c, 0, 0, 0);
        else c = __builtin_amdgcn_mfma_f32_16x16x4f32(a[k], b[k], c, 0, 0, 0);
      }
    }
#endif
    __builtin_memcpy(sums, &c, sizeof c);
  }
};
}
