// What is particular to CUDA.
#define WEFT_BOUNDS(...) __launch_bounds__(__VA_ARGS__)

// From libdevice, since no two loads or stores are merged across inline assembly.
extern "C" __device__ float __nv_half2float(unsigned short);
extern "C" __device__ unsigned short __nv_float2half_rn(float);

#if __CUDA_ARCH__ >= 900
// Always true. Read-only loads may move ahead of any assembly, but not of a branch on its result.
WEFT bool awaitEarlierKernel() {
  u32 ended;
  asm volatile("griddepcontrol.wait; mov.u32 %0, 1;" : "=r"(ended) : : "memory");
  return ended;
}
WEFT void admitNextKernel() { asm volatile("griddepcontrol.launch_dependents;"); }
#endif

namespace java {
WEFT u32 toInt(float x) { return __float2int_rz(x); }
WEFT u32 toInt(double x) { return x != x ? 0 : __double2int_rz(x); }
WEFT u64 toLong(float x) { return x != x ? 0 : __float2ll_rz(x); }
WEFT u64 toLong(double x) { return x != x ? 0 : __double2ll_rz(x); }

WEFT float float16ToFloat(u32 x) { return __nv_half2float(x); }
WEFT u32 floatToFloat16(float x) { return short(__nv_float2half_rn(x)); }
#if __CUDA_ARCH__ >= 800
#define WEFT_HAS_BFLOAT16
WEFT u32 roundToBfloat16(float x) {
  u32 bits;
  asm("cvt.rn.bf16x2.f32 %0, %1, 0f00000000;" : "=r"(bits) : "f"(x));
  return bits;
}
WEFT u32 floatToBfloat16(float x) {
  short bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}
#endif

// PTX orders -0.0 below 0.0, as Java does; C does not promise to.
#define WEFT_EXTREME(name, T, ptx, reg, withNaN) \
  WEFT T name(T a, T b) { \
    T r; \
    asm(#name ptx " %0, %1, %2;" : "=" reg(r) : reg(a), reg(b)); \
    return !withNaN && (a != a || b != b) ? a + b : r; \
  }
#if __CUDA_ARCH__ >= 800
WEFT_EXTREME(min, float, ".NaN.f32", "f", true)
WEFT_EXTREME(max, float, ".NaN.f32", "f", true)
#else
WEFT_EXTREME(min, float, ".f32", "f", false)
WEFT_EXTREME(max, float, ".f32", "f", false)
#endif
WEFT_EXTREME(min, double, ".f64", "d", false)
WEFT_EXTREME(max, double, ".f64", "d", false)
}

namespace fast {
#define WEFT_APPROXIMATE(name) \
  WEFT float name(float x) { \
    asm(#name ".approx.ftz.f32 %0, %0;" : "+f"(x)); \
    return x; \
  }
WEFT_APPROXIMATE(rcp) WEFT_APPROXIMATE(sqrt) WEFT_APPROXIMATE(rsqrt) WEFT_APPROXIMATE(ex2)
WEFT_APPROXIMATE(lg2) WEFT_APPROXIMATE(sin) WEFT_APPROXIMATE(cos)
WEFT float div(float a, float b) { return a * rcp(b); }
WEFT float exp2(float x) { return ex2(x); }
WEFT float exp(float x) { return ex2(x * 1.442695041f); }
WEFT float log(float x) { return lg2(x) * 0.6931471806f; }
}

// A thread that has ended counts as arrived, and not as present.
WEFT void barrier() { __syncthreads(); }
WEFT bool countedBarrier() { return __syncthreads_count(1) == blockDim.x; }
// For a barrier, ptxas gathers the warp at the top of the basic block, which can be ahead of a
// release that some of its lanes are waiting for. It does not if the warp has just been gathered.
WEFT void barrierAfterWaiting() { __syncwarp(), barrier(); }
WEFT bool countedBarrierAfterWaiting() { return __syncwarp(), countedBarrier(); }

#if __CUDA_ARCH__ >= 800
WEFT void copyStart(const void* source, char* shared, u32 target, u32 inside) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :: "r"(u32(__cvta_generic_to_shared(shared)) + target), "l"(source), "r"(inside ? 16 : 0) : "memory");
}
WEFT void copiesCommit() { asm volatile("cp.async.commit_group;" ::: "memory"); }
WEFT void copiesAwait(u32 pending) {
  if (pending == 0) asm volatile("cp.async.wait_group 0;" ::: "memory");
  else if (pending == 1) asm volatile("cp.async.wait_group 1;" ::: "memory");
  else asm volatile("cp.async.wait_group 2;" ::: "memory");
}
#endif

WEFT void spinWait(u32 nanos) { __nanosleep(nanos); }
WEFT u32 hide(u32 x) {
  asm volatile("" : "+r"(x));
  return x;
}
WEFT u64 clockTicks() {
  u64 ticks;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ticks));
  return ticks;
}

template <int width> struct Lanes {
  WEFT u32 first() { return threadIdx.x & 31 & -width; }
  WEFT u32 mask() { return (0xFFFFFFFFu >> (32 - width)) << first(); }
  WEFT void laneBarrier() { __syncwarp(mask()); }
  WEFT bool laneCount() { return __ballot_sync(mask(), true) == mask(); }
  WEFT u64 ballot(bool x) { return (__ballot_sync(mask(), x) & mask()) >> first(); }
  template <class T> WEFT u64 match(T x) { return __match_any_sync(mask(), x) >> first(); }
  template <class T> WEFT T shuffle(T x, u32 rank) { return __shfl_sync(mask(), x, rank, width); }
  template <class T> WEFT T shuffleXor(T x, u32 bits) { return __shfl_xor_sync(mask(), x, bits, width); }
  template <class T> WEFT T shuffleUp(T x, u32 by) { return __shfl_up_sync(mask(), x, by, width); }
};

#define WEFT_UPDATE(name, T, ptx, reg) \
  WEFT T name(T* p, T x) { \
    asm volatile("atom." ptx " %0, [%1], %0;" : "+" reg(x) : "l"(p) : "memory"); \
    return x; \
  }
#define WEFT_SWAP(name, T, ptx, reg) \
  WEFT T name(T* p, T x, T y) { \
    asm volatile("atom." ptx " %0, [%1], %0, %2;" : "+" reg(x) : "l"(p), reg(y) : "memory"); \
    return x; \
  }
#define WEFT_ORDERED(T, Signed, Real, bits, reg, scope, suffix) \
  WEFT T loadOpaque(const T* p) { \
    T x; \
    asm volatile("ld.relaxed." scope bits " %0, [%1];" : "=" reg(x) : "l"(p) : "memory"); \
    return x; \
  } \
  WEFT T loadAcquire(const T* p) { \
    T x; \
    asm volatile("ld.acquire." scope bits " %0, [%1];" : "=" reg(x) : "l"(p) : "memory"); \
    return x; \
  } \
  WEFT void storeOpaque(T* p, T x) { \
    asm volatile("st.relaxed." scope bits " [%0], %1;" :: "l"(p), reg(x) : "memory"); \
  } \
  WEFT void storeRelease(T* p, T x) { \
    asm volatile("st.release." scope bits " [%0], %1;" :: "l"(p), reg(x) : "memory"); \
  } \
  WEFT_UPDATE(exchange, T, "acq_rel." scope ".exch" bits, reg) \
  WEFT_SWAP(compareAndExchange, T, "acq_rel." scope ".cas" bits, reg) \
  WEFT_SWAP(compareAndExchangeAcquire, T, "acquire." scope ".cas" bits, reg) \
  WEFT T relaxedSwap(T* p, T x, T y) { return ::atomicCAS##suffix(p, x, y); } \
  WEFT T atomicAdd(T* p, T x) { return ::atomicAdd##suffix(p, x); } \
  WEFT Real atomicAdd(Real* p, Real x) { return ::atomicAdd##suffix(p, x); } \
  WEFT T atomicMin(T* p, T x) { return ::atomicMin##suffix((Signed*) p, (Signed) x); } \
  WEFT T atomicMax(T* p, T x) { return ::atomicMax##suffix((Signed*) p, (Signed) x); } \
  WEFT T atomicAnd(T* p, T x) { return ::atomicAnd##suffix(p, x); } \
  WEFT T atomicOr(T* p, T x) { return ::atomicOr##suffix(p, x); } \
  WEFT T atomicXor(T* p, T x) { return ::atomicXor##suffix(p, x); }
#define WEFT_REACH(name, scope, suffix) \
  namespace name { \
  WEFT void fence() { asm volatile("fence.sc." scope ";" ::: "memory"); } \
  WEFT_UPDATE(atomicAddRelease, u32, "release." scope ".add.u32", "r") \
  WEFT_UPDATE(atomicAddAcquireRelease, u32, "acq_rel." scope ".add.u32", "r") \
  WEFT_ORDERED(u32, i32, float, ".b32", "r", scope, suffix) \
  WEFT_ORDERED(u64, i64, double, ".b64", "l", scope, suffix) \
  }
WEFT_REACH(in_block, "cta", _block)
WEFT_REACH(in_device, "gpu", )
WEFT_REACH(in_system, "sys", _system)
