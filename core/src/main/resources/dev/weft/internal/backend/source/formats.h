// What matrix units multiply, in the order of MatrixFormat.
namespace matrix {
enum { f16, bf16, tf32, f64, i8 };
template <int format> struct Types { typedef short Factor; typedef float Sum; };
template <> struct Types<tf32> { typedef float Factor; typedef float Sum; };
template <> struct Types<f64> { typedef double Factor; typedef double Sum; };
template <> struct Types<i8> { typedef unsigned char Factor; typedef i32 Sum; };
}
