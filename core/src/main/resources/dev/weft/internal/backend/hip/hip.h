// What is particular to HIP. It uses the compiler's builtins, which ROCm 6 and 7 agree on.
#define WEFT_BOUNDS(threads, ...) __launch_bounds__(threads)
// HIP's own is a loop, which keeps a local array of over 64 bytes out of the registers.
#define memset __builtin_memset

namespace java {
#define WEFT_SATURATE(name, Real, T, Signed, limit) \
  WEFT T name(Real x) { \
    const T least = T(1) << (8 * sizeof(T) - 1); \
    return x != x ? 0 : x >= limit ? least - 1 : x <= -limit ? least : T(Signed(x)); \
  }
WEFT_SATURATE(toInt, float, u32, i32, 0x1p31f)
WEFT_SATURATE(toInt, double, u32, i32, 0x1p31)
WEFT_SATURATE(toLong, float, u64, i64, 0x1p63f)
WEFT_SATURATE(toLong, double, u64, i64, 0x1p63)

WEFT float float16ToFloat(u32 x) { return __builtin_bit_cast(_Float16, (unsigned short) x); }
WEFT u32 floatToFloat16(float x) {
  asm("" : "+v"(x));  // Or it is fused with the product before it, and rounded once.
  return __builtin_bit_cast(short, (_Float16) x);
}

#define WEFT_EXTREME(name, T, before, zeros) \
  WEFT T name(T a, T b) { \
    return a != a || b != b ? a + b : a == b ? fromBits(toBits(a) zeros toBits(b)) : a before b ? a : b; \
  }
WEFT_EXTREME(min, float, <, |)
WEFT_EXTREME(max, float, >, &)
WEFT_EXTREME(min, double, <, |)
WEFT_EXTREME(max, double, >, &)
}

namespace fast {
WEFT float div(float a, float b) { return a * __builtin_amdgcn_rcpf(b); }
WEFT float sqrt(float x) { return __builtin_amdgcn_sqrtf(x); }
WEFT float rsqrt(float x) { return __builtin_amdgcn_rsqf(x); }
WEFT float exp2(float x) { return __builtin_amdgcn_exp2f(x); }
WEFT float exp(float x) { return exp2(x * 1.442695041f); }
WEFT float log(float x) { return __builtin_amdgcn_logf(x) * 0.6931471806f; }
WEFT float turns(float x) { return __builtin_amdgcn_fractf(x * 0.1591549431f); }
WEFT float sin(float x) { return __builtin_amdgcn_sinf(turns(x)); }
WEFT float cos(float x) { return __builtin_amdgcn_cosf(turns(x)); }
}

WEFT void barrier() { __syncthreads(); }
WEFT void barrierAfterWaiting() { __syncthreads(); }
// The whole wave sleeps, the lane that is waited for perhaps among it, so pauses stay short.
WEFT void spinWait(u32 nanos) { nanos < 256 ? __builtin_amdgcn_s_sleep(1) : __builtin_amdgcn_s_sleep(4); }
WEFT u64 clockTicks() { return wall_clock64(); }
WEFT u32 hide(u32 x) {
  asm volatile("" : "+v"(x));
  return x;
}

#if WEFT_WAVE_SIZE == 64
WEFT u64 waveBallot(bool x) { return __builtin_amdgcn_ballot_w64(x); }
#else
WEFT u64 waveBallot(bool x) { return __builtin_amdgcn_ballot_w32(x); }
#endif
WEFT u32 fromLane(u32 x, u32 lane) { return __builtin_amdgcn_ds_bpermute(lane * 4, x); }
WEFT u64 fromLane(u64 x, u32 lane) { return u64(fromLane(u32(x >> 32), lane)) << 32 | fromLane(u32(x), lane); }

template <int width> struct Lanes {
  WEFT u32 first() { return threadIdx.x & (WEFT_WAVE_SIZE - 1) & -width; }
  WEFT u32 rank() { return threadIdx.x & (width - 1); }
  WEFT u64 all() { return ~0ull >> (64 - width); }
  WEFT void laneBarrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }
  WEFT u64 ballot(bool x) { return (waveBallot(x) >> first()) & all(); }
  WEFT bool laneCount() { return ballot(true) == all(); }
  template <class T> WEFT T shuffle(T x, u32 from) {
    return width == 1 ? x : fromLane(x, first() + (from & (width - 1)));
  }
  template <class T> WEFT T shuffleXor(T x, u32 bits) { return shuffle(x, rank() ^ bits); }
  template <class T> WEFT T shuffleUp(T x, u32 by) { return shuffle(x, rank() >= by ? rank() - by : rank()); }
};

// The compiler can drop the wait for the write-back of a release on gfx9, so it is spelt out.
WEFT void awaitWriteBack() {
#ifdef __GFX9__
  asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#endif
}

#define WEFT_SWAP(name, T, order, scope) \
  WEFT T name(T* p, T x, T y) { \
    __hip_atomic_compare_exchange_strong(p, &x, y, order, order, scope); \
    return x; \
  }
#define WEFT_ORDERED(T, scope) \
  WEFT T loadOpaque(const T* p) { return __hip_atomic_load(p, __ATOMIC_RELAXED, scope); } \
  WEFT T loadAcquire(const T* p) { return __hip_atomic_load(p, __ATOMIC_ACQUIRE, scope); } \
  WEFT void storeOpaque(T* p, T x) { __hip_atomic_store(p, x, __ATOMIC_RELAXED, scope); } \
  WEFT_SWAP(compareAndExchangeAcquire, T, __ATOMIC_ACQUIRE, scope) \
  WEFT_SWAP(relaxedSwap, T, __ATOMIC_RELAXED, scope) \
  WEFT T atomicAdd(T* p, T x) { return __hip_atomic_fetch_add(p, x, __ATOMIC_RELAXED, scope); } \
  WEFT void storeRelease(T* p, T x) { release(), storeOpaque(p, x); } \
  WEFT T exchange(T* p, T x) { return release(), __hip_atomic_exchange(p, x, __ATOMIC_ACQUIRE, scope); } \
  WEFT T compareAndExchange(T* p, T x, T y) { return release(), compareAndExchangeAcquire(p, x, y); } \
  WEFT T atomicAddRelease(T* p, T x) { return release(), atomicAdd(p, x); } \
  WEFT T atomicAddAcquireRelease(T* p, T x) { return release(), __hip_atomic_fetch_add(p, x, __ATOMIC_ACQUIRE, scope); }
#define WEFT_UPDATES(T, Signed, Real, scope) \
  WEFT Real atomicAdd(Real* p, Real x) { return __hip_atomic_fetch_add(p, x, __ATOMIC_RELAXED, scope); } \
  WEFT T atomicMin(T* p, T x) { return __hip_atomic_fetch_min((Signed*) p, (Signed) x, __ATOMIC_RELAXED, scope); } \
  WEFT T atomicMax(T* p, T x) { return __hip_atomic_fetch_max((Signed*) p, (Signed) x, __ATOMIC_RELAXED, scope); } \
  WEFT T atomicAnd(T* p, T x) { return __hip_atomic_fetch_and(p, x, __ATOMIC_RELAXED, scope); } \
  WEFT T atomicOr(T* p, T x) { return __hip_atomic_fetch_or(p, x, __ATOMIC_RELAXED, scope); } \
  WEFT T atomicXor(T* p, T x) { return __hip_atomic_fetch_xor(p, x, __ATOMIC_RELAXED, scope); }
// PCIe can only add integers, swap, and compare and swap. Other instructions would be lost on the way.
#define WEFT_BY_SWAPS(name, Value, T, next) \
  WEFT Value name(Value* p, Value x) { \
    for (T seen = loadOpaque((T*) p);; ) { \
      const T bits = seen; \
      const Value old = __builtin_bit_cast(Value, bits); \
      if ((seen = relaxedSwap((T*) p, bits, __builtin_bit_cast(T, Value(next)))) == bits) return old; \
    } \
  }
#define WEFT_UPDATES_OVER_PCIE(T, Signed, Real, scope) \
  WEFT_BY_SWAPS(atomicAdd, Real, T, old + x) \
  WEFT_BY_SWAPS(atomicMin, T, T, Signed(x) < Signed(old) ? x : old) \
  WEFT_BY_SWAPS(atomicMax, T, T, Signed(x) > Signed(old) ? x : old) \
  WEFT_BY_SWAPS(atomicAnd, T, T, old & x) \
  WEFT_BY_SWAPS(atomicOr, T, T, old | x) \
  WEFT_BY_SWAPS(atomicXor, T, T, old ^ x)
#define WEFT_REACH(name, scope, fenceScope, await, UPDATES) \
  namespace name { \
  WEFT void release() { __builtin_amdgcn_fence(__ATOMIC_RELEASE, fenceScope); await; } \
  WEFT void fence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, fenceScope); await; } \
  WEFT_ORDERED(u32, scope) \
  WEFT_ORDERED(u64, scope) \
  UPDATES(u32, i32, float, scope) \
  UPDATES(u64, i64, double, scope) \
  }
WEFT_REACH(in_block, __HIP_MEMORY_SCOPE_WORKGROUP, "workgroup", , WEFT_UPDATES)
WEFT_REACH(in_device, __HIP_MEMORY_SCOPE_AGENT, "agent", awaitWriteBack(), WEFT_UPDATES)
WEFT_REACH(in_system, __HIP_MEMORY_SCOPE_SYSTEM, "", awaitWriteBack(), WEFT_UPDATES_OVER_PCIE)
