/* A float32 linear layer on Intel's matrix unit (AMX), which multiplies bfloat16 and adds in float32.
   A finite input above 1e-31 in size is exactly the sum of three bfloat16 pieces, so with weights that are
   exact in bfloat16 only the sums are rounded, as in any float32 product. */
#if defined(__AMX_BF16__) && defined(__AVX512BF16__)
#include <immintrin.h>
#include <omp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "vectors.h"

/* A panel of PANEL x DEPTH blocks of inputs stays in the second-level cache while the weights pass by. */
enum { SIDE = 32, PIECES = 3, PANEL = 4, DEPTH = 32 };
typedef unsigned short Block[SIDE][SIDE] __attribute__((aligned(64))); /* two tile registers of bfloat16 */

static const struct {
    char palette[16];
    short row_bytes[16];
    char rows[16];
} TILES = {{1}, {[0 ... 7] = 64}, {[0 ... 7] = 16}};

/* Linux lets a process use the tile registers only once it has asked. */
int request_matrix_unit(void) {
    enum { ARCH_REQ_XCOMP_PERM = 0x1023, XFEATURE_XTILEDATA = 18 };
    return syscall(SYS_arch_prctl, ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA) == 0;
}

static inline void split(Block *pieces, long row, const float *x) {
    Floats low = IN(x), high = IN(x + LANES);
    EACH(piece, PIECES) {
        Floats low_top = (Floats)((Ints)low & ~0xffff), high_top = (Floats)((Ints)high & ~0xffff);
        _mm512_store_si512(pieces[piece][row], (__m512i)_mm512_cvtne2ps_pbh(high_top, low_top));
        low -= low_top, high -= high_top;
    }
}

#define FOUR_TILES(move, at, width)                            \
    move(0, at, 4 * width);                                    \
    move(1, at + LANES, 4 * width);                            \
    move(2, at + LANES * width, 4 * width);                    \
    move(3, at + LANES * width + LANES, 4 * width)

/* Adds to the four tiles of sums. The inputs are streamed, so that they leave the weights in the first cache. */
static inline void multiply(const Block *pieces, const Block weights) {
    _tile_loadd(6, weights[0], 64);
    _tile_loadd(7, weights[LANES], 64);
    UNROLLED(piece, PIECES) {
        _tile_stream_loadd(4, pieces[piece][0], 64);
        _tile_dpbf16ps(0, 4, 6);
        _tile_dpbf16ps(1, 4, 7);
        _tile_stream_loadd(5, pieces[piece][LANES], 64);
        _tile_dpbf16ps(2, 5, 6);
        _tile_dpbf16ps(3, 5, 7);
    }
}

/* Up to PANEL blocks of rows, by the blocks of columns from `first` to `stop`. */
static void panel(float *out, const float *x, const Block *weights, const float *bias, const float *gates,
                  long rows, long width, long size, long first, long stop) {
    static _Thread_local Block inputs[PANEL][DEPTH][PIECES]; /* too large for a small stack */
    for (long done = 0; done < size / SIDE; done += DEPTH) {
        long depth = MIN(DEPTH, size / SIDE - done), is_last = done + depth == size / SIDE;
        EACH(row, rows) EACH(k, depth) split(inputs[row / SIDE][k], row % SIDE, x + row * size + (done + k) * SIDE);
        for (long column = first; column < stop; column++) EACH(block, (rows + SIDE - 1) / SIDE) {
            long corner = (block * width + column) * SIDE, step = done ? width : 0;
            const Block *these = weights + column * size / SIDE + done, *next = these + size / SIDE;
            asm volatile("" ::: "memory"); /* gcc does not know that a tile load reads memory */
            FOUR_TILES(_tile_loadd, (done ? out + corner : bias + column * SIDE), step);
            EACH(k, depth) {
                EACH(line, SIDE / PANEL) __builtin_prefetch(next[k][block * SIDE / PANEL + line], 0, 2);
                if (k < SIDE / 2) UNROLLED(line, 4) {
                    long place = corner + (2 * k + line / 2) * width + line % 2 * LANES;
                    __builtin_prefetch(out + place, 1, 2);
                    if (gates) __builtin_prefetch(gates + place, 0, 2);
                }
                multiply(inputs[block][k], these[k]);
            }
            FOUR_TILES(_tile_stored, out + corner, width);
            if (gates && is_last) EACH(row, MIN(SIDE, rows - block * SIDE)) UNROLLED(half, 2) {
                long place = corner + row * width + half * LANES;
                IN(out + place) *= silu(IN(gates + place));
            }
        }
    }
}

/* (x weights' + bias), times silu(gates) if they are given. `out` has room for whole blocks of rows. */
void linear(float *out, const float *x, const float *bias, const float *gates, const Block *weights, long rows,
            long width, long size) {
    long threads = omp_get_max_threads(), blocks = (rows + SIDE - 1) / SIDE, panels = (blocks + PANEL - 1) / PANEL;
    long slabs = (threads + panels - 1) / panels; /* few rows are shared out by columns as well */
    if (slabs == 1) panels = (panels + threads - 1) / threads * threads;
#pragma omp parallel
    {
        _tile_loadconfig(&TILES);
#pragma omp for collapse(2) schedule(dynamic)
        EACH(p, panels) EACH(slab, slabs) {
            long first = blocks * p / panels * SIDE, stop = MIN(blocks * (p + 1) / panels * SIDE, rows);
            panel(out + first * width, x + first * size, weights, bias, gates ? gates + first * width : 0,
                  stop - first, width, size, width / SIDE * slab / slabs, width / SIDE * (slab + 1) / slabs);
        }
        _tile_release();
    }
}
#endif
