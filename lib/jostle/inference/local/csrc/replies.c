/* Attention for the newest token of each reply: over the stems of its prompt, and then its own tokens. */
#include "vectors.h"

/* `stored` is (keys or values, key head, length, size), and serves the replies from `first` to `stop`. */
typedef struct {
    const float *stored;
    long length, first, stop;
} Stem;

typedef struct {
    float highest;
    Floats total;
} Softmax;

/* Takes up to LANES keys into one query's running softmax. */
static inline void take(float *restrict out, Softmax *so_far, const float *query, const float *keys,
                        const float *values, long n, long size, float scale) {
    Floats scores = all(-INFINITY);
    float highest = so_far->highest;
    EACH(k, n) {
        Floats sums = all(0);
        for (long d = 0; d < size; d += LANES) sums += IN(query + d) * IN(keys + k * size + d);
        float score = scores[k] = sum(sums) * scale;
        highest = score > highest ? score : highest;
    }
    Floats kept = exponential(all(so_far->highest - highest)), weights = exponential(scores - highest);
    *so_far = (Softmax){highest, so_far->total * kept + weights};
    for (long d = 0; d < size; d += LANES) {
        Floats sums = IN(out + d) * kept;
        EACH(k, n) sums += weights[k] * IN(values + k * size + d);
        IN(out + d) = sums;
    }
}

/* `out` and `query` are (reply, key head, group, size); `own` is (keys or values, key head, reply, room, size). */
void attend_replies(float *out, const float *query, const float *own, const Stem *stems, long replies,
                    long key_heads, long group, long size, long room, long written, long n_stems, float scale) {
#pragma omp parallel for collapse(2) schedule(dynamic, 4) /* neighbours find their shared stems in the cache */
    EACH(head, key_heads) EACH(reply, replies) {
        long at = (reply * key_heads + head) * group * size;
        Softmax so_far[group];
        EACH(q, group) so_far[q] = (Softmax){-INFINITY, all(0)};
        memset(out + at, 0, group * size * sizeof(float));
        EACH(s, n_stems + 1) {
            int is_own = s == n_stems;
            if (!is_own && (reply < stems[s].first || reply >= stems[s].stop)) continue;
            long n = is_own ? written : stems[s].length, per_head = (is_own ? replies * room : n) * size;
            const float *keys = (is_own ? own + reply * room * size : stems[s].stored) + head * per_head;
            const float *values = keys + key_heads * per_head;
            for (long k = 0; k < n; k += LANES) EACH(q, group)
                take(out + at + q * size, so_far + q, query + at + q * size, keys + k * size, values + k * size,
                     MIN(LANES, n - k), size, scale);
        }
        EACH(q, group) EACH(d, size) out[at + q * size + d] /= sum(so_far[q].total);
    }
}
