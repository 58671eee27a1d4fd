// What nvcc declares by itself, for scripts/lint.d/cuda.
#pragma once
#pragma clang system_header

// Clang's wrapper of <new> needs these declared, and the toolkit's headers must take this for a host compiler.
#include <cstdlib>
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
extern "C" __device__ void* malloc(size_t);
extern "C" __device__ void free(void*);

#include <cuda_runtime.h>

#undef __host__
#undef __device__
#undef __global__
#undef __shared__
#undef __constant__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

extern const __device__ uint3 threadIdx, blockIdx, blockDim, gridDim;

int cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = nullptr);
int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = nullptr);

template <typename T>
__device__ T atomicAdd(T* address, T value);
template <typename T>
__device__ T __shfl_down_sync(unsigned lanes, T value, unsigned distance);
__device__ void __syncthreads();
#if CUDART_VERSION >= 12040
__device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value);
#endif

template <typename T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes);

template <typename T>
cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0);
