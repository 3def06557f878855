// Kernels of one name, after a host template that must not hide them.
__global__ void mark(int *out, int value);
template <class T> void launch(T *out);
template <> void launch<int>(int *out) { mark<<<1, 3>>>(out, 0); }

__global__ void mark(int *out, int value) { *out = value; }
__global__ void mark(float *out, int value) { *out = -value; }
