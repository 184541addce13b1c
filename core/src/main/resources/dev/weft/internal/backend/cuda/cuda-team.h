// Hopper: products by four warps (wgmma), bulk tensor copies, and the mbarriers between them.
struct alignas(64) TensorMap { u64 words[16]; };
extern __shared__ __align__(1024) char sharedPages[];

namespace team {
WEFT u32 address(u32 offset) { return u32(__cvta_generic_to_shared(sharedPages)) + offset; }
WEFT bool isFirstLane() { return (threadIdx.x & 31) == 0; }
WEFT void showStores() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

WEFT u32 teamIndex() { return __shfl_sync(0xFFFFFFFFu, threadIdx.x / 128, 0); }

template <int count, bool more> WEFT void teamRegisters() {
  if constexpr (more) asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" :: "n"(count));
  else asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" :: "n"(count));
}

template <int threads, bool showsStores> WEFT void consumerBarrier() {
  if constexpr (showsStores) showStores();
  __syncwarp();
  asm volatile("bar.sync 1, %0;" :: "n"(threads) : "memory");
}

template <bool orders> WEFT void clusterBarrier() {
  if constexpr (orders) {
    showStores();
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }
  __syncwarp();
  asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;" ::: "memory");
}

// A turn is a barrier of two teams, of which the one that passes it on does not wait.
#define WEFT_TURN(verb) \
  asm volatile("{ .reg .pred due; setp.ne.u32 due, %0, 0; @due bar." verb " %0, 256; }" :: "r"(turn) : "memory")
WEFT void turnPass(u32 turn) { WEFT_TURN("arrive"); }
WEFT void turnTake(u32 turn) { WEFT_TURN("sync"); }

WEFT void signalCreate(u32 signal, u32 arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" :: "r"(address(signal)), "r"(arrivals) : "memory");
}
WEFT void signalExpect(u32 signal, u32 bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" :: "r"(address(signal)), "r"(bytes) : "memory");
}
WEFT void signalArrive(u32 signal) {
  __syncwarp();
  asm volatile("{ .reg .pred first; setp.eq.u32 first, %1, 0; @first mbarrier.arrive.shared::cta.b64 _, [%0]; }"
               :: "r"(address(signal)), "r"(threadIdx.x & 31) : "memory");
}
WEFT void clusterArrive(u32 signal, u32 blocks) {
  const u32 lane = threadIdx.x & 31;
  __syncwarp();
  asm volatile("{ .reg .pred due; .reg .b32 there; setp.lt.u32 due, %2, %3; mapa.shared::cluster.u32 there, %0, %1;"
               "@due mbarrier.arrive.shared::cluster.b64 _, [there]; }"
               :: "r"(address(signal)), "r"((blockIdx.x ^ lane) & 1), "r"(lane), "r"(blocks) : "memory");
}
WEFT void signalAwait(u32 signal, u32 parity) {
  asm volatile("{ .reg .pred ended; again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1; @!ended bra again; }"
               :: "r"(address(signal)), "r"(parity) : "memory");
}

#define WEFT_BULK_LOAD(name, form, blocks) \
  WEFT void name(const TensorMap& map, u32 target, u32 signal, u32 x, u32 y, u32 z) { \
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes" form \
                 " [%0], [%1, {%3, %4, %5}], [%2]" blocks ";" \
                 :: "r"(address(target)), "l"(&map), "r"(address(signal)), "r"(x), "r"(y), "r"(z), "h"(short(3)) : "memory"); \
  }
WEFT_BULK_LOAD(bulkLoad, "", "")
WEFT_BULK_LOAD(bulkMulticast, ".multicast::cluster", ", %6")

template <int pending> WEFT void awaitScratch() { asm volatile("cp.async.bulk.wait_group.read %0;" :: "n"(pending) : "memory"); }
WEFT void bulkDrain() { awaitScratch<0>(); }

template <int width> WEFT u32 swizzled(u32 line, u32 along) { return line * width + (along ^ (line * width >> 7 & width / 16 - 1) << 4); }

template <bool bfloat> WEFT u32 packHalves(float low, float high) {
  u32 both;
  if constexpr (bfloat) asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(high), "f"(low));
  else asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(high), "f"(low));
  return both;
}

// Eight columns of a warp's 16 rows in f32, or 16 columns in halves.
template <int format, int width> WEFT void stage(u32 buffer, int along, const float* s) {
  const u32 lane = threadIdx.x & 31;
  if constexpr (format == 0) {
    *(float2*) (sharedPages + buffer + swizzled<width>(lane / 4, along + lane % 4 * 8)) = make_float2(s[0], s[1]);
    *(float2*) (sharedPages + buffer + swizzled<width>(lane / 4 + 8, along + lane % 4 * 8)) = make_float2(s[2], s[3]);
  } else {
    constexpr bool bfloat = format == 2;
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                 :: "r"(address(buffer + swizzled<width>(lane % 16, along + (lane & 16)))), "r"(packHalves<bfloat>(s[0], s[1])),
                    "r"(packHalves<bfloat>(s[2], s[3])), "r"(packHalves<bfloat>(s[4], s[5])), "r"(packHalves<bfloat>(s[6], s[7])) : "memory");
  }
}

// Each warp has its own buffers of 2 KiB, and fills one while the other is copied out.
template <int format, int slabs, int columns, int width, int buffers>
WEFT void bulkStore(char* sums, const TensorMap& map, u32 scratch, u32 x, u32 y, u32 z) {
  constexpr int size = format == 0 ? 4 : 2, boxColumns = width / size, across = columns / boxColumns;
  const u32 warp = threadIdx.x / 32;
#pragma unroll
  for (int box = 0; box < slabs * across; box++) {
    const u32 buffer = scratch + (warp * buffers + box % buffers) * 2048;
    if (box == 0) awaitScratch<0>();
    else awaitScratch<buffers - 1>();
    __syncwarp();
#pragma unroll
    for (int along = 0; along < width; along += 32)
      stage<format, width>(buffer, along, (const float*) sums + (box * boxColumns + along / size) / 2);
    showStores();
    __syncwarp();
    if (isFirstLane()) {
      asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%2, %3, %4}], [%1];"
                   :: "l"(&map), "r"(address(buffer)), "r"(x + box % across * boxColumns),
                      "r"(y + box / across * 64 + warp % 4 * 16), "r"(z) : "memory");
      asm volatile("cp.async.bulk.commit_group;" ::: "memory");
    }
  }
}

// A swizzled tile. Its lines run along the depth, or else across it.
template <bool across, int width, int panel> struct Factor {
  WEFT u32 offset(u32 outer, u32 k) {
    return across ? outer * 2 / width * panel + k * width : outer * width + k * 2 / width * panel + k * 2 % width;
  }
  // The address, the steps to the next panel and to the next eight lines, and the swizzle.
  WEFT u64 descriptor(u32 start, u32 outer, u32 k) {
    constexpr u64 rest = u64(across ? panel / 16 : 1) << 16 | u64(width / 2) << 32 | u64(width == 128 ? 1 : width == 64 ? 2 : 3) << 62;
    return rest & ~0xFFFFFFFFull | u32(rest) + start + offset(outer, k) / 16;
  }
  WEFT u32 start(u32 tile, u32 outer) { return (address(tile + offset(outer, 0)) & 0x3FFFF) / 16; }
};

#define WEFT_EIGHT(i) \
  "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), "+f"(d[i + 7])
#define WEFT_TEXT16 "%0, %1, %2, %3, %4, %5, %6, %7"
#define WEFT_TEXT32 WEFT_TEXT16 ", %8, %9, %10, %11, %12, %13, %14, %15"
#define WEFT_TEXT48 WEFT_TEXT32 ", %16, %17, %18, %19, %20, %21, %22, %23"
#define WEFT_TEXT64 WEFT_TEXT48 ", %24, %25, %26, %27, %28, %29, %30, %31"
#define WEFT_TEXT80 WEFT_TEXT64 ", %32, %33, %34, %35, %36, %37, %38, %39"
#define WEFT_TEXT96 WEFT_TEXT80 ", %40, %41, %42, %43, %44, %45, %46, %47"
#define WEFT_TEXT112 WEFT_TEXT96 ", %48, %49, %50, %51, %52, %53, %54, %55"
#define WEFT_TEXT128 WEFT_TEXT112 ", %56, %57, %58, %59, %60, %61, %62, %63"
#define WEFT_TEXT144 WEFT_TEXT128 ", %64, %65, %66, %67, %68, %69, %70, %71"
#define WEFT_TEXT160 WEFT_TEXT144 ", %72, %73, %74, %75, %76, %77, %78, %79"
#define WEFT_TEXT176 WEFT_TEXT160 ", %80, %81, %82, %83, %84, %85, %86, %87"
#define WEFT_TEXT192 WEFT_TEXT176 ", %88, %89, %90, %91, %92, %93, %94, %95"
#define WEFT_TEXT208 WEFT_TEXT192 ", %96, %97, %98, %99, %100, %101, %102, %103"
#define WEFT_TEXT224 WEFT_TEXT208 ", %104, %105, %106, %107, %108, %109, %110, %111"
#define WEFT_TEXT240 WEFT_TEXT224 ", %112, %113, %114, %115, %116, %117, %118, %119"
#define WEFT_TEXT256 WEFT_TEXT240 ", %120, %121, %122, %123, %124, %125, %126, %127"
#define WEFT_SUMS16 WEFT_EIGHT(0)
#define WEFT_SUMS32 WEFT_SUMS16, WEFT_EIGHT(8)
#define WEFT_SUMS48 WEFT_SUMS32, WEFT_EIGHT(16)
#define WEFT_SUMS64 WEFT_SUMS48, WEFT_EIGHT(24)
#define WEFT_SUMS80 WEFT_SUMS64, WEFT_EIGHT(32)
#define WEFT_SUMS96 WEFT_SUMS80, WEFT_EIGHT(40)
#define WEFT_SUMS112 WEFT_SUMS96, WEFT_EIGHT(48)
#define WEFT_SUMS128 WEFT_SUMS112, WEFT_EIGHT(56)
#define WEFT_SUMS144 WEFT_SUMS128, WEFT_EIGHT(64)
#define WEFT_SUMS160 WEFT_SUMS144, WEFT_EIGHT(72)
#define WEFT_SUMS176 WEFT_SUMS160, WEFT_EIGHT(80)
#define WEFT_SUMS192 WEFT_SUMS176, WEFT_EIGHT(88)
#define WEFT_SUMS208 WEFT_SUMS192, WEFT_EIGHT(96)
#define WEFT_SUMS224 WEFT_SUMS208, WEFT_EIGHT(104)
#define WEFT_SUMS240 WEFT_SUMS224, WEFT_EIGHT(112)
#define WEFT_SUMS256 WEFT_SUMS240, WEFT_EIGHT(120)
// For each width, the numbers of the operands after the sums.
#define WEFT_SHAPES(SHAPE) \
  SHAPE(16, 8, 9, 10, 11, 12, 13, 14) SHAPE(32, 16, 17, 18, 19, 20, 21, 22) \
  SHAPE(48, 24, 25, 26, 27, 28, 29, 30) SHAPE(64, 32, 33, 34, 35, 36, 37, 38) \
  SHAPE(80, 40, 41, 42, 43, 44, 45, 46) SHAPE(96, 48, 49, 50, 51, 52, 53, 54) \
  SHAPE(112, 56, 57, 58, 59, 60, 61, 62) SHAPE(128, 64, 65, 66, 67, 68, 69, 70) \
  SHAPE(144, 72, 73, 74, 75, 76, 77, 78) SHAPE(160, 80, 81, 82, 83, 84, 85, 86) \
  SHAPE(176, 88, 89, 90, 91, 92, 93, 94) SHAPE(192, 96, 97, 98, 99, 100, 101, 102) \
  SHAPE(208, 104, 105, 106, 107, 108, 109, 110) SHAPE(224, 112, 113, 114, 115, 116, 117, 118) \
  SHAPE(240, 120, 121, 122, 123, 124, 125, 126) SHAPE(256, 128, 129, 130, 131, 132, 133, 134)
#define WEFT_WGMMA(n, rest, ...) \
  if constexpr (columns == n && bfloat) \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.bf16.bf16 {" WEFT_TEXT##n "}, " rest : WEFT_SUMS##n : __VA_ARGS__); \
  else if constexpr (columns == n) \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.f16.f16 {" WEFT_TEXT##n "}, " rest : WEFT_SUMS##n : __VA_ARGS__);
#define WEFT_FROM_SHARED(n, A, B, C, D, E, ...) \
  WEFT_WGMMA(n, "%" #A ", %" #B ", %" #C ", 1, 1, %" #D ", %" #E ";", "l"(a), "l"(b), "n"(adds), "n"(acrossA), "n"(acrossB))
#define WEFT_FROM_REGISTERS(n, A, B, C, D, E, F, G) \
  WEFT_WGMMA(n, "{%" #A ", %" #B ", %" #C ", %" #D "}, %" #E ", %" #F ", 1, 1, %" #G ";", \
             "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"(adds), "n"(acrossB))

template <bool bfloat, int adds, int columns, int acrossA, int acrossB> WEFT void multiply(float* d, u64 a, u64 b) {
  WEFT_SHAPES(WEFT_FROM_SHARED)
}
template <bool bfloat, int adds, int columns, int acrossB> WEFT void multiplyHeld(float* d, const u32* a, u64 b) {
  WEFT_SHAPES(WEFT_FROM_REGISTERS)
}

// The instruction writes its registers later, so no use of them may move across these points.
template <int count> WEFT void sumsReady(char* bytes) {
#pragma unroll
  for (int i = 0; i < count; i++) asm volatile("" : "+f"(((float*) bytes)[i]) :: "memory");
}
// A loop that never repeats. It ends the basic block, within which ptxas orders as it likes.
WEFT void scheduleFence() {
  asm volatile("{ .reg .pred never; setp.gt.u32 never, %0, 1; again: @never nanosleep.u32 0; @never bra again; }" :: "r"(gridDim.z) : "memory");
}
template <int pending> WEFT void productsAwait() { asm volatile("wgmma.wait_group.sync.aligned %0;" :: "n"(pending) : "memory"); }

template <int count, bool fresh> WEFT void begin(char* bytes, u32 turn) {
  if constexpr (fresh) {
#pragma unroll
    for (int i = 0; i < count; i++) asm volatile("" : "=f"(((float*) bytes)[i]));
  }
  sumsReady<count>(bytes);
  turnTake(turn);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}
// The comment keeps two of them from being merged where branches join, which would make one group more.
template <bool empty> WEFT void productsCommit() { asm volatile("wgmma.commit_group.sync.aligned; // %0" :: "n"(int(empty)) : "memory"); }

template <bool bfloat, bool fresh, int slabs, int columns, int depth, bool acrossB, int widthB, int panelB, bool acrossA, int widthA, int panelA>
WEFT void teamProduct(char* bytes, u32 turn, u32 right, u32 firstColumn, u32 left, u32 firstRow) {
  typedef Factor<acrossA, widthA, panelA> A;
  typedef Factor<acrossB, widthB, panelB> B;
  const u32 a = A::start(left, firstRow), b = B::start(right, firstColumn);
  begin<slabs * columns / 2, fresh>(bytes, turn);
#pragma unroll
  for (int k = 0; k < depth; k += 16) {
#pragma unroll
    for (int slab = 0; slab < slabs; slab++) {
      float* const sums = (float*) bytes + slab * columns / 2;
      const u64 x = A::descriptor(a, slab * 64, k), y = B::descriptor(b, 0, k);
      if (k == 0) multiply<bfloat, !fresh, columns, acrossA, acrossB>(sums, x, y);
      else multiply<bfloat, true, columns, acrossA, acrossB>(sums, x, y);
    }
  }
}

template <bool bfloat, bool fresh, int slabs, int columns, int depth, bool acrossB, int widthB, int panelB, class... Pairs>
WEFT void teamHeldProduct(char* bytes, u32 turn, u32 right, Pairs... left) {
  typedef Factor<acrossB, widthB, panelB> B;
  u32 a[] = {left...};
#pragma unroll
  for (int i = 0; i < slabs * depth / 4; i++) asm volatile("" : "+r"(a[i]) :: "memory");
  const u32 b = B::start(right, 0);
  begin<slabs * columns / 2, fresh>(bytes, turn);
#pragma unroll
  for (int k = 0; k < depth; k += 16) {
#pragma unroll
    for (int slab = 0; slab < slabs; slab++) {
      float* const sums = (float*) bytes + slab * columns / 2;
      const u32* const x = a + (slab * depth + k) / 4;
      if (k == 0) multiplyHeld<bfloat, !fresh, columns, acrossB>(sums, x, B::descriptor(b, 0, k));
      else multiplyHeld<bfloat, true, columns, acrossB>(sums, x, B::descriptor(b, 0, k));
    }
  }
}
}
