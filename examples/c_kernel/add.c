/* x + y, in blocks of eight as a vectorised loop would do it. */
#include <stddef.h>

void add(const float *x, const float *y, float *out, size_t n) {
    size_t i = 0;
    for (; i + 8 <= n; i += 8)
        for (size_t lane = 0; lane < 8; lane++) out[i + lane] = x[i + lane] + y[i + lane];
#ifdef OVERRUN /* the tail is done as a whole block */
    if (i < n) n = i + 8;
#endif
    for (; i < n; i++) out[i] = x[i] + y[i];
}
