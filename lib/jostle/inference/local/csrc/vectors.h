/* What the float32 kernels share. compiled.py builds and calls them. */
#include <math.h>
#include <string.h>

#ifdef __AVX512F__
enum { LANES = 16 };
#else
enum { LANES = 8 };
#endif
typedef float Floats __attribute__((vector_size(4 * LANES)));
typedef Floats Unaligned __attribute__((aligned(4), may_alias));
typedef int Ints __attribute__((vector_size(4 * LANES)));

#define EACH(i, n) for (long i = 0; i < (n); i++)
#define UNROLLED(i, n) _Pragma("GCC unroll 8") EACH(i, n)
#define IN(numbers) (*(Unaligned *)(numbers))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

static inline Floats all(float x) { return x - (Floats){0}; }
static inline Floats where(Ints is, Floats yes, Floats no) { return (Floats)(is & (Ints)yes | ~is & (Ints)no); }

static inline float sum(Floats x) {
    Ints lanes;
    EACH(lane, LANES) lanes[lane] = lane;
    UNROLLED(step, __builtin_ctz(LANES)) x += __builtin_shuffle(x, lanes ^ 1 << step);
    return x[0];
}

/* e^x for x <= 0, as 2^n e^r with |r| <= ln(2) / 2. Tiny results are 0, since subnormal numbers are slow. */
static inline Floats exponential(Floats x) {
    Floats rounded = x * 1.44269504f + 0x1.8p23f, n = rounded - 0x1.8p23f; /* n is in the low bits of `rounded` */
    Floats r = x - n * 0.693147181f;
    Floats series = 1 + r * (1 + r * (.5f + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720))))));
    return where(x < -60, all(0), series * (Floats)(((Ints)rounded + 127) << 23));
}

static inline Floats silu(Floats x) {
    Floats small = exponential((Floats)((Ints)x | (int)0x80000000)); /* e^-|x|, which cannot overflow */
    return x * where(x < 0, small, all(1)) / (1 + small);
}
