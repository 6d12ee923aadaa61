/* A float32 linear layer for AVX2. Its weights are laid out once, in strips of 16 outputs that are read in order. */
#include <omp.h>

#include "vectors.h"

/* A tile's ROWS x STRIP sums fit in the registers, and a slab of strips stays in cache for a panel of rows. */
enum { STRIP = 16, VECTORS = STRIP / LANES, ROWS = 6, SLAB = 4, PANEL = 32 * ROWS };

static inline void tile(float *out, const float *x, const float *bias, const float *gates, const float *strip,
                        long rows, long width, long size) {
    Floats sums[ROWS][VECTORS];
    const float *lines[ROWS];
    UNROLLED(r, ROWS) {
        long row = MIN(r, rows - 1); /* spare places repeat a row */
        lines[r] = x + row * size;
        UNROLLED(v, VECTORS) sums[r][v] = IN(bias + v * LANES);
        __builtin_prefetch(out + row * width, 1);
        if (gates) __builtin_prefetch(gates + row * width);
    }
    EACH(k, size) UNROLLED(r, ROWS) UNROLLED(v, VECTORS)
        sums[r][v] += IN(strip + k * STRIP + v * LANES) * lines[r][k];
    UNROLLED(r, ROWS) UNROLLED(v, VECTORS) IN(out + MIN(r, rows - 1) * width + v * LANES) = sums[r][v];
    if (gates) EACH(r, MIN(rows, ROWS)) UNROLLED(v, VECTORS)
        IN(out + r * width + v * LANES) *= silu(IN(gates + r * width + v * LANES));
}

/* (x weights' + bias), times silu(gates) if they are given. `weights` is (strip, size, STRIP). */
void strip_linear(float *out, const float *x, const float *bias, const float *gates, const float *weights, long rows,
                  long width, long size) {
    long threads = omp_get_max_threads(), strips = width / STRIP;
    long slabs = (strips + SLAB * threads - 1) / (SLAB * threads) * threads;
#pragma omp parallel for collapse(2) schedule(dynamic)
    EACH(slab, slabs) for (long first = 0; first < rows; first += PANEL) {
        long left = strips * slab / slabs * STRIP, right = strips * (slab + 1) / slabs * STRIP;
        for (long row = first; row < MIN(first + PANEL, rows); row += ROWS)
            for (long column = left; column < right; column += STRIP) {
                long corner = row * width + column;
                tile(out + corner, x + row * size, bias + column, gates ? gates + corner : 0, weights + column * size,
                     rows - row, width, size);
            }
    }
}
