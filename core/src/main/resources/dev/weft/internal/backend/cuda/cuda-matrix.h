// Tensor cores, from sm_80 on. A square of 16 x 16 is two products of 16 x 8.
namespace matrix {
constexpr int slots = 8;

WEFT u32 place(u32 slot) {
  const u32 lane = threadIdx.x & 31;
  return (lane / 4 | (slot & 2) * 4) * 16 | (lane & 3) * 2 | (slot & 1) | (slot & 4) * 2;
}

// A fragment is 16 lines of 32 bytes, in quarters: the left factor's go down first, and the right one's along the depth.
template <int format> struct Unit : Types<format> {
  typedef typename Types<format>::Factor T;
  static constexpr int depth = 32 / sizeof(T);
  struct Fragment { u32 r[4]; };

  template <bool left, int outerStride, int depthStride> WEFT Fragment load(const T* square) {
    Fragment f;
    const u32 line = threadIdx.x & 7, low = threadIdx.x / 8 & 1, high = threadIdx.x / 16 & 1;
    const u32 outer = (left ? low : high) * 8, k = (left ? high : low) * depth / 2;
    const u32 at = __cvta_generic_to_shared(square) +
                   sizeof(T) * (depthStride == 1 ? (outer + line) * outerStride + k : (k + line) * depthStride + outer);
#define WEFT_LOAD(form) \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(f.r[0]), "=r"(f.r[1]), "=r"(f.r[2]), "=r"(f.r[3]) : "r"(at) : "memory")
    if constexpr (depthStride == 1) WEFT_LOAD("");
    else if constexpr (sizeof(T) == 2) WEFT_LOAD(".trans");
    else {
      const T* const own = square + (threadIdx.x & 31) / 4 + (threadIdx.x & 3) * (depth / 8) * depthStride;
#pragma unroll
      for (int q = 0; q < 4; q++) {
        const T* const p = own + (left ? q % 2 : q / 2) * 8 + (left ? q / 2 : q % 2) * (depth / 2) * depthStride;
        if constexpr (format == tf32) f.r[q] = toBits(*p);
        else f.r[q] = p[0] | p[depthStride] << 8 | p[2 * depthStride] << 16 | u32(p[3 * depthStride]) << 24;
      }
    }
    if constexpr (format == tf32) {
#pragma unroll
      for (int q = 0; q < 4; q++) asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(f.r[q]) : "f"(fromBits(f.r[q])));
    }
    return f;
  }

  WEFT void multiply(typename Types<format>::Sum* sums, const Fragment& a, const Fragment& b) {
#define WEFT_MULTIPLY(form, reg) \
  asm volatile("mma.sync.aligned.m16n8k" form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : reg(sums[2 * h]), reg(sums[2 * h + 1]), reg(sums[2 * h + 2]), reg(sums[2 * h + 3]) \
               : "r"(a.r[0]), "r"(a.r[1]), "r"(a.r[2]), "r"(a.r[3]), "r"(b.r[h]), "r"(b.r[h + 1]))
#pragma unroll
    for (int h = 0; h < 4; h += 2) {
      if constexpr (format == f16) WEFT_MULTIPLY("16.row.col.f32.f16.f16.f32", "+f");
      else if constexpr (format == bf16) WEFT_MULTIPLY("16.row.col.f32.bf16.bf16.f32", "+f");
      else if constexpr (format == tf32) WEFT_MULTIPLY("8.row.col.f32.tf32.tf32.f32", "+f");
      else WEFT_MULTIPLY("32.row.col.s32.s8.s8.s32", "+r");
    }
  }
};

// A lane has four depths in each of two lines. Which four is free if both factors agree, and these spread over the banks.
template <> struct Unit<f64> : Types<f64> {
  static constexpr int depth = 16;
  struct Fragment { double at[4][2]; };

  template <bool left, int outerStride, int depthStride> WEFT Fragment load(const double* square) {
    const u32 lane = threadIdx.x & 31, odd = lane & 1;
    const double* const own = square + lane / 4 * outerStride + (lane & 2) * 4 * depthStride;
    Fragment f;
#pragma unroll
    for (int k = 0; k < 4; k++) {
      const double* const p = k < 3 ? own + odd * 3 * depthStride + 2 * k * depthStride : own + (6 - 5 * odd) * depthStride;
      f.at[k][0] = p[0], f.at[k][1] = p[8 * outerStride];
    }
    return f;
  }

  WEFT void multiply(double* sums, const Fragment& a, const Fragment& b) {
#if __CUDA_ARCH__ >= 900
#pragma unroll
    for (int step = 0; step < 4; step++) {
      const int h = step % 2, k = step / 2 * 2;
      double* const d = sums + 4 * h;
      asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
                   : "d"(a.at[k][0]), "d"(a.at[k][1]), "d"(a.at[k + 1][0]), "d"(a.at[k + 1][1]), "d"(b.at[k][h]), "d"(b.at[k + 1][h]));
    }
#else
#pragma unroll
    for (int step = 0; step < 16; step++) {
      const int quarter = step % 4, k = step / 4;
      asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                   : "+d"(sums[2 * quarter]), "+d"(sums[2 * quarter + 1]) : "d"(a.at[k][quarter % 2]), "d"(b.at[k][quarter / 2]));
    }
#endif
  }
};
}
