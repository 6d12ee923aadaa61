/* Float32 kernels for the steps between a decoder's matrix products. compiled.py builds and calls them. */
#include <math.h>
#include <string.h>

/* A product's 3 x COLUMNS sums, and its operands, just fill the vector registers. */
#ifdef __AVX512F__
enum { LANES = 16, COLUMNS = 8 };
#else
enum { LANES = 8, COLUMNS = 4 };
#endif
enum { VECTORS = 3, QUERIES = VECTORS * LANES, KEYS = 64 };

typedef float Floats __attribute__((vector_size(4 * LANES)));
typedef int Ints __attribute__((vector_size(4 * LANES)));
/* A number for each query of a tile. With queries across the lanes, keys and values are read where they lie. */
typedef Floats Tile[VECTORS];

#define EACH(i, n) for (long i = 0; i < (n); i++)
#define UNROLLED(i, n) _Pragma("GCC unroll 8") EACH(i, n)
#define AT(tile, query) (tile)[(query) / LANES][(query) % LANES]

static inline Floats all(float x) { return x - (Floats){0}; }
static inline Floats where(Ints is, Floats yes, Floats no) { return (Floats)(is & (Ints)yes | ~is & (Ints)no); }

/* e^x for x <= 0, as 2^n e^r with |r| <= ln(2) / 2. Tiny results are 0, since subnormal numbers are slow. */
static inline Floats exponential(Floats x) {
    Floats rounded = x * 1.44269504f + 0x1.8p23f, n = rounded - 0x1.8p23f; /* n is in the low bits of `rounded` */
    Floats r = x - n * 0.693147181f;
    Floats series = 1 + r * (1 + r * (.5f + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720))))));
    return where(x < -60, all(0), series * (Floats)(((Ints)rounded + 127) << 23));
}

/* out[c] = the sum over i of tiles[i] * numbers[i * step + c * across], plus out[c] * kept if that is given. */
static inline void product(Tile *out, Floats *kept, Tile *tiles, long n, const float *numbers, long step,
                           long across) {
    Tile sums[COLUMNS];
    UNROLLED(c, COLUMNS) UNROLLED(v, VECTORS) sums[c][v] = kept ? out[c][v] * kept[v] : all(0);
    EACH(i, n) UNROLLED(c, COLUMNS) UNROLLED(v, VECTORS) sums[c][v] += tiles[i][v] * numbers[i * step + c * across];
    UNROLLED(c, COLUMNS) UNROLLED(v, VECTORS) out[c][v] = sums[c][v];
}

/* Softmax attention, KEYS at a time, with a running maximum. `last` is the last key that each query sees. */
static void attend_tile(Tile *out, Tile *queries, Tile last, const float *keys, const float *values, long size) {
    long seen_by_all = last[0][0] + 1, seen = AT(last, QUERIES - 1) + 1;
    Tile scores[KEYS], highest, total, kept;
    EACH(v, VECTORS) highest[v] = all(-INFINITY), total[v] = all(0);
    memset(out, 0, size * sizeof(Tile));
    for (long first = 0; first < seen; first += KEYS) {
        long n = seen - first < KEYS ? seen - first : KEYS;
        for (long k = 0; k < n; k += COLUMNS) product(scores + k, 0, queries, size, keys + (first + k) * size, 1, size);
        for (long k = seen_by_all > first ? seen_by_all - first : 0; k < n; k++)
            EACH(v, VECTORS) scores[k][v] = where(last[v] < (float)(first + k), all(-INFINITY), scores[k][v]);
        UNROLLED(v, VECTORS) kept[v] = highest[v];
        EACH(k, n) UNROLLED(v, VECTORS) highest[v] = where(scores[k][v] > highest[v], scores[k][v], highest[v]);
        UNROLLED(v, VECTORS) total[v] *= kept[v] = exponential(kept[v] - highest[v]);
        EACH(k, n) UNROLLED(v, VECTORS) total[v] += scores[k][v] = exponential(scores[k][v] - highest[v]);
        for (long d = 0; d < size; d += COLUMNS) product(out + d, kept, scores, n, values + first * size + d, size, 1);
    }
    EACH(v, VECTORS) total[v] = 1 / total[v];
    EACH(d, size) EACH(v, VECTORS) out[d][v] *= total[v];
}

/* `out` and `query` are (token, key head, group, size); `path` is (keys or values, key head, room, size). */
void attend(float *out, const float *query, const float *path, long tokens, long key_heads, long group, long size,
            long room, long start, float scale) {
    long rows = tokens * group, tiles = (rows + QUERIES - 1) / QUERIES;
#pragma omp parallel for collapse(2) schedule(dynamic)
    EACH(head, key_heads) for (long tile = tiles - 1; tile >= 0; tile--) { /* the shortest last, to even out */
        Tile queries[size], result[size], last;
        long places[QUERIES];
        EACH(q, QUERIES) {
            long row = tile * QUERIES + q < rows ? tile * QUERIES + q : rows - 1; /* spare lanes repeat a row */
            places[q] = ((row / group * key_heads + head) * group + row % group) * size;
            AT(last, q) = start + row / group;
            EACH(d, size) AT(queries[d], q) = query[places[q] + d] * scale;
        }
        attend_tile(result, queries, last, path + head * room * size, path + (key_heads + head) * room * size, size);
        EACH(q, QUERIES) EACH(d, size) out[places[q] + d] = AT(result[d], q);
    }
}

void rms_norm(float *restrict out, const float *x, const float *weight, long rows, long size, float epsilon) {
#pragma omp parallel for
    EACH(row, rows) {
        float squares = 0;
#pragma omp simd reduction(+ : squares)
        EACH(d, size) squares += x[row * size + d] * x[row * size + d];
        float scale = 1 / sqrtf(squares / size + epsilon);
        EACH(d, size) out[row * size + d] = x[row * size + d] * scale * weight[d];
    }
}

/* Rotary positions, in place. `x` is (token, head, size), and `cos` and `sin` are (token, size). */
void rotate(float *restrict x, const float *cos, const float *sin, long tokens, long heads, long size) {
#pragma omp parallel for
    EACH(token, tokens) EACH(head, heads) {
        float *low = x + (token * heads + head) * size, *high = low + size / 2;
#pragma omp simd
        EACH(d, size / 2) {
            float a = low[d], b = high[d], c = cos[token * size + d], s = sin[token * size + d];
            low[d] = a * c - b * s, high[d] = b * c + a * s;
        }
    }
}
