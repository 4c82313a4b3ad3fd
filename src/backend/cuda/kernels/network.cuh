// A recurrent network and its batch, as the kernels see them.

#pragma once

#include "warp.cuh"

// The words that go through a block together.
constexpr int GROUP = 4;

// One value for each word of a group.
struct alignas(16) Quad {
    float of[GROUP];

    Quad() = default;
    __device__ Quad(float value) : of{value, value, value, value} {}
};

// Views a buffer of quads as interleaved numbers.
__device__ float* interleaved(Quad* quads) { return reinterpret_cast<float*>(quads); }

#define FOR_EACH_WORD(expression)                                          \
    Quad result;                                                           \
    for (int word = 0; word < GROUP; word++) result.of[word] = expression; \
    return result;

__device__ Quad operator+(Quad a, Quad b) { FOR_EACH_WORD(a.of[word] + b.of[word]) }
__device__ Quad operator-(Quad a, Quad b) { FOR_EACH_WORD(a.of[word] - b.of[word]) }
__device__ Quad operator*(Quad a, Quad b) { FOR_EACH_WORD(a.of[word] * b.of[word]) }
__device__ Quad tanh(Quad a) { FOR_EACH_WORD(tanhf(a.of[word])) }
__device__ Quad sigmoid(Quad a) { FOR_EACH_WORD(__fdividef(1, 1 + expf(-a.of[word]))) }
__device__ Quad look_up(const float* table, const unsigned* indices) {
    FOR_EACH_WORD(table[indices[word]])
}

// A cell is known by the number of its gates.
constexpr int ELMAN = 1, GRU = 3, LSTM = 4;

// Where each tensor begins in the packed weights.
struct Parts {
    unsigned input_weight, hidden_weight, input_bias, hidden_bias;
    unsigned peepholes, start, head_weight, head_bias, centroids;
};

// Where each vector begins in a row of activations.
struct Columns {
    // The cell's output with its noise, and what the centroids make of that.
    unsigned cell_output, hidden;
    unsigned memory;
    // The gates' values, which the backward pass replaces by their sums' gradients. As on the CPU,
    // a GRU has its candidate, reset gate, update gate, and the hidden side's share of its
    // candidate.
    unsigned gates;
    unsigned mixture;
    unsigned d_scores, d_hidden, d_logits;
    unsigned width;
};

struct Network {
    const float* weights;
    // The matrices that act on a hidden vector, transposed, each in its own place among the
    // weights.
    float* transposed;
    float* gradient;
    float* loss;
    // Position × group × column. One more position holds each word's sums over all the others: its
    // loss under `d_logits`, and the gradients of the start under `cell_output` and of the
    // peepholes under `gates`.
    Quad* activations;
    // Position × lane.
    const unsigned* symbols;
    const unsigned* targets;
    // Null, or a pool in which each position has its offset.
    const float* noise;
    const unsigned* noise_offsets;
    Parts parts;
    Columns columns;
    unsigned gates, hidden, centroids, alphabet, classes, has_peepholes, is_controller;
    unsigned lanes, positions;
    float deviation, inverse_temperature, share;

    __device__ int groups() const { return lanes / GROUP; }

    __device__ Quad* row(int position, int group) const {
        return activations + (size_t(position) * groups() + group) * columns.width;
    }
};
