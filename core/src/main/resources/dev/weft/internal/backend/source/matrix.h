// A wave's product, the same for every vendor. Each fragment is read once.
namespace matrix {
template <int format, int rows, int columns, int depth, int aRow, int aDepth, int bDepth, int bColumn>
WEFT void addProduct(char* sums, const char* a, const char* b) {
  typedef Unit<format> U;
  typedef typename U::Factor T;
#pragma unroll
  for (int k = 0; k < depth; k += U::depth) {
    typename U::Fragment right[columns / 16];
#pragma unroll
    for (int j = 0; j < columns; j += 16)
      right[j / 16] = U::template load<false, bColumn, bDepth>((const T*) b + k * bDepth + j * bColumn);
#pragma unroll
    for (int i = 0; i < rows; i += 16) {
      const auto left = U::template load<true, aRow, aDepth>((const T*) a + i * aRow + k * aDepth);
#pragma unroll
      for (int j = 0; j < columns; j += 16)
        U::multiply((typename U::Sum*) sums + (i / 16 * (columns / 16) + j / 16) * slots, left, right[j / 16]);
    }
  }
}
}
