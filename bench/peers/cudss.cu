// Times one mode of cuDSS 0.7 for cudss_peers.py, which writes the arrays and checks the solution.
// usage: cudss FOLDER lu|ldlt|cholesky MATCHING REFINEMENTS
// It prints the microseconds of an analysis with its factorization, and of a refactorization with its solve.
#include <cudss.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#define CHECK(call) \
  if (int status = (call)) fprintf(stderr, "%s returned %d\n", #call, status), exit(1)

struct DeviceFile {
  void* data;
  size_t bytes;

  explicit DeviceFile(const std::filesystem::path& path) : bytes(std::filesystem::file_size(path)) {
    std::vector<char> host(bytes);
    std::ifstream(path, std::ios::binary).read(host.data(), bytes);
    CHECK(cudaMalloc(&data, bytes));
    CHECK(cudaMemcpy(data, host.data(), bytes, cudaMemcpyHostToDevice));
  }

  void write(const std::filesystem::path& path) {
    std::vector<char> host(bytes);
    CHECK(cudaMemcpy(host.data(), data, bytes, cudaMemcpyDeviceToHost));
    std::ofstream(path, std::ios::binary).write(host.data(), bytes);
  }
};

template <class Prepare, class Run> double medianMicros(int calls, Prepare prepare, Run run) {
  std::vector<double> times;
  for (int i = 0; i < calls; i++) {
    prepare();
    CHECK(cudaDeviceSynchronize());
    auto start = std::chrono::steady_clock::now();
    run();
    CHECK(cudaDeviceSynchronize());
    times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return times[calls / 2];
}

int main(int, char** argv) {
  std::filesystem::path folder = argv[1];
  std::string method = argv[2];
  int matching = atoi(argv[3]), refinements = atoi(argv[4]);
  DeviceFile starts(folder / "starts"), columns(folder / "columns"), first(folder / "first"), second(folder / "second");
  DeviceFile b(folder / "b"), x(folder / "b");
  int64_t n = b.bytes / sizeof(double), entries = first.bytes / sizeof(double);

  cudssHandle_t handle;
  CHECK(cudssCreate(&handle));
  CHECK(cudssSetThreadingLayer(handle, nullptr));  // The ordering uses all cores, through CUDSS_THREADING_LIB.
  cudssConfig_t config;
  CHECK(cudssConfigCreate(&config));
  CHECK(cudssConfigSet(config, CUDSS_CONFIG_USE_MATCHING, &matching, sizeof matching));
  CHECK(cudssConfigSet(config, CUDSS_CONFIG_IR_N_STEPS, &refinements, sizeof refinements));

  auto kind = method == "lu" ? CUDSS_MTYPE_GENERAL : method == "ldlt" ? CUDSS_MTYPE_SYMMETRIC : CUDSS_MTYPE_SPD;
  cudssMatrix_t matrix, known, unknown;
  CHECK(cudssMatrixCreateCsr(&matrix, n, n, entries, starts.data, nullptr, columns.data, first.data, CUDA_R_32I, CUDA_R_64F,
                             kind, method == "lu" ? CUDSS_MVIEW_FULL : CUDSS_MVIEW_LOWER, CUDSS_BASE_ZERO));
  CHECK(cudssMatrixCreateDn(&known, n, 1, n, b.data, CUDA_R_64F, CUDSS_LAYOUT_COL_MAJOR));
  CHECK(cudssMatrixCreateDn(&unknown, n, 1, n, x.data, CUDA_R_64F, CUDSS_LAYOUT_COL_MAJOR));

  cudssData_t factors = nullptr;
  auto forget = [&] {
    if (factors) CHECK(cudssDataDestroy(handle, factors));
    CHECK(cudssDataCreate(handle, &factors));
  };
  auto phases = [&](int one, int other) {
    for (int phase : {one, other}) CHECK(cudssExecute(handle, phase, config, factors, matrix, unknown, known));
  };
  double afresh = medianMicros(3, forget, [&] { phases(CUDSS_PHASE_ANALYSIS, CUDSS_PHASE_FACTORIZATION); });
  CHECK(cudssMatrixSetValues(matrix, second.data));
  double again = medianMicros(7, [] {}, [&] { phases(CUDSS_PHASE_REFACTORIZATION, CUDSS_PHASE_SOLVE); });
  x.write(folder / "x");
  printf("%.0f %.0f\n", afresh, again);
}
