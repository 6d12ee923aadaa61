/* Causal attention along one path of the prefix tree, with no mask in memory. */
#include "vectors.h"

/* A product's VECTORS x COLUMNS sums, and its operands, fit in the vector registers. */
enum { VECTORS = 3, COLUMNS = LANES / 2, QUERIES = VECTORS * LANES, KEYS = 64 };

/* A number for each query of a tile. With queries across the lanes, keys and values are read where they lie. */
typedef Floats Tile[VECTORS];
#define AT(tile, query) (tile)[(query) / LANES][(query) % LANES]

/* out[c] = the sum over i of tiles[i] * numbers[i * step + c * across], plus out[c] * kept if that is given. */
static inline void product(Tile *out, Floats *kept, Tile *tiles, long n, const float *numbers, long step,
                           long across) {
    Tile sums[COLUMNS];
    UNROLLED(c, COLUMNS) UNROLLED(v, VECTORS) sums[c][v] = kept ? out[c][v] * kept[v] : all(0);
#pragma GCC unroll 2 /* otherwise gcc reads a tile from memory again for each column */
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
        long n = MIN(seen - first, KEYS);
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
            long row = MIN(tile * QUERIES + q, rows - 1); /* spare lanes repeat a row */
            places[q] = ((row / group * key_heads + head) * group + row % group) * size;
            AT(last, q) = start + row / group;
            EACH(d, size) AT(queries[d], q) = query[places[q] + d] * scale;
        }
        attend_tile(result, queries, last, path + head * room * size, path + (key_heads + head) * room * size, size);
        EACH(q, QUERIES) EACH(d, size) out[places[q] + d] = AT(result[d], q);
    }
}
