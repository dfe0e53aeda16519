/* x + y, with one thread for each element. Build: nvcc -shared -Xcompiler -fPIC -o add.so add.cu */
#include <stddef.h>

__global__ void add_elements(const float *x, const float *y, float *out, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = x[i] + y[i];
}

extern "C" int add(const float *x, const float *y, float *out, size_t n) {
    if (n) add_elements<<<(n + 255) / 256, 256>>>(x, y, out, n);
    return cudaGetLastError();
}
