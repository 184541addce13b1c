// Java's semantics, the same for every vendor.
namespace java {
#define WEFT_INTEGER(T, Signed, bits, ll) \
  WEFT T div(T a, T b) { return b == T(-1) ? -a : T(Signed(a) / Signed(b)); } \
  WEFT T rem(T a, T b) { return b == T(-1) ? 0 : T(Signed(a) % Signed(b)); } \
  WEFT T shl(T a, u32 by) { return a << (by & (bits - 1)); } \
  WEFT T shr(T a, u32 by) { return Signed(a) >> (by & (bits - 1)); } \
  WEFT T ushr(T a, u32 by) { return a >> (by & (bits - 1)); } \
  WEFT T min(T a, T b) { return Signed(a) < Signed(b) ? a : b; } \
  WEFT T max(T a, T b) { return Signed(a) > Signed(b) ? a : b; } \
  WEFT T abs(T a) { return Signed(a) < 0 ? -a : a; } \
  WEFT T reverse(T a) { return __brev##ll(a); } \
  WEFT u32 bitCount(T a) { return __popc##ll(a); } \
  WEFT u32 numberOfLeadingZeros(T a) { return __clz##ll(a); } \
  WEFT u32 numberOfTrailingZeros(T a) { return __clz##ll(__brev##ll(a)); }
WEFT_INTEGER(u32, i32, 32, )
WEFT_INTEGER(u64, i64, 64, ll)
WEFT u64 multiplyHigh(u64 a, u64 b) { return __mul64hi(a, b); }
WEFT u64 unsignedMultiplyHigh(u64 a, u64 b) { return __umul64hi(a, b); }

#ifndef WEFT_HAS_BFLOAT16
WEFT u32 roundToBfloat16(float x) { return x != x ? 0x7FC00000 : (toBits(x) + 0x7FFF + (toBits(x) >> 16 & 1)) & 0xFFFF0000; }
WEFT u32 floatToBfloat16(float x) { return short(roundToBfloat16(x) >> 16); }
#endif

#define WEFT_UNARY(name, c) \
  WEFT float name(float x) { return ::c##f(x); } \
  WEFT double name(double x) { return ::c(x); }
#define WEFT_SAME(name) WEFT_UNARY(name, name)
WEFT_UNARY(abs, fabs) WEFT_SAME(sqrt) WEFT_SAME(rsqrt) WEFT_SAME(cbrt) WEFT_SAME(erf)
WEFT_SAME(floor) WEFT_SAME(ceil) WEFT_SAME(rint)
WEFT_SAME(exp) WEFT_SAME(expm1) WEFT_SAME(log) WEFT_SAME(log10) WEFT_SAME(log1p)
WEFT_SAME(sin) WEFT_SAME(cos) WEFT_SAME(tan) WEFT_SAME(asin) WEFT_SAME(acos) WEFT_SAME(atan)
WEFT_SAME(sinh) WEFT_SAME(cosh) WEFT_SAME(tanh)

#define WEFT_REAL(T, f) \
  WEFT T rem(T a, T b) { return ::fmod##f(a, b); } \
  WEFT T fma(T a, T b, T c) { return ::fma##f(a, b, c); } \
  WEFT T atan2(T a, T b) { return ::atan2##f(a, b); } \
  WEFT T hypot(T a, T b) { return ::hypot##f(a, b); } \
  /* C says that 1 to the power of NaN or infinity is 1; Java says NaN. */ \
  WEFT T pow(T a, T b) { return abs(a) == 1 && b - b != 0 ? b - b : ::pow##f(a, b); }
WEFT_REAL(float, f)
WEFT_REAL(double, )
}

#define WEFT_REAL_ATOMIC(reach, name, combine, Real, T) \
  namespace reach { \
  WEFT Real name(Real* p, Real x) { \
    for (T seen = loadOpaque((T*) p), old;; ) { \
      old = seen; \
      const T next = toBits(java::combine(fromBits(old), x)); \
      if (next == old || (seen = relaxedSwap((T*) p, old, next)) == old) return fromBits(old); \
    } \
  } \
  }
#define WEFT_REAL_ATOMICS(reach) \
  WEFT_REAL_ATOMIC(reach, atomicMin, min, float, u32) \
  WEFT_REAL_ATOMIC(reach, atomicMax, max, float, u32) \
  WEFT_REAL_ATOMIC(reach, atomicMin, min, double, u64) \
  WEFT_REAL_ATOMIC(reach, atomicMax, max, double, u64)
WEFT_REAL_ATOMICS(in_block)
WEFT_REAL_ATOMICS(in_device)
WEFT_REAL_ATOMICS(in_system)

struct alignas(16) Chunk { u32 words[4]; };

template <int size> struct Local {
  alignas(16) char bytes[size];
  __device__ __forceinline__ operator char*() { return bytes; }
};
template <int size> WEFT void clear(Local<size>& local) { memset(local.bytes, 0, size); }

template <class T> WEFT T& at(char* base, i64 index) { return ((T*) base)[index]; }
template <class T> WEFT const T& at(const char* base, i64 index) { return ((const T*) base)[index]; }
template <class T> WEFT T* aligned(T* p) { return (T*) __builtin_assume_aligned(p, 16); }

// The first thread to fault leaves a record in host memory, with the serial written last. A graph's
// launches differ only in the serial's low bits, and its record stays until the host has cleared it.
WEFT u64 ownerOf(u64 serial) { return serial >> 24; }
template <class... Words>
static __device__ __noinline__ void reportFault(u64 serial, u64* firstFault, u64* record, Words... words) {
  const u64 mine = ownerOf(serial);
  if (in_device::loadOpaque(firstFault) == mine || in_device::exchange(firstFault, mine) == mine) return;
  if (ownerOf(in_system::loadAcquire(record)) == mine) return;
  u64* next = record;
  ((*++next = words), ...);
  in_system::storeRelease(record, serial);
}

struct Faults {
  u64 serial, *firstFault, *record;
  __device__ __forceinline__ bool seen() const { return in_device::loadOpaque(firstFault) == ownerOf(serial); }
  template <class... Words> __device__ __forceinline__ void report(u32 message, Words... words) const {
    reportFault(serial, firstFault, record, message, u64(words)...);
  }
};
