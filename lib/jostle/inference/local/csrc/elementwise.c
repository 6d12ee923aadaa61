/* Steps for which torch makes several passes over memory. */
#include "vectors.h"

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

/* Rotary positions, in place. `x` is (token, head, size), and `cos` and `sin` are (token, size),
   with halves that repeat. */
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
