#pragma once
#include "common.h"

enum { GAIT_LINEAR, GAIT_RELU, GAIT_TANH };

/* From the inputs to the outputs, in place, in GAIT_WIDEST numbers.
 * Each layer has a row of weights for each of its inputs, and then a row of biases. */
static inline void gait_network(float *values) {
    const float *weights = GAIT_WEIGHTS;
    for (int layer = 0; layer < GAIT_LAYERS; layer++) {
        int inputs = GAIT_READ_INTEGER(GAIT_WIDTHS, layer), outputs = GAIT_READ_INTEGER(GAIT_WIDTHS, layer + 1);
        int activation = GAIT_READ_INTEGER(GAIT_ACTIVATIONS, layer);
        float sums[GAIT_WIDEST] = {0};
        for (int i = 0; i <= inputs; i++, weights += outputs) {
            float input = i < inputs ? values[i] : 1;
            for (int j = 0; j < outputs; j++) sums[j] += input * GAIT_READ(weights, j);
        }
        for (int j = 0; j < outputs; j++) {
            values[j] = activation == GAIT_TANH ? tanh(sums[j]) : activation == GAIT_RELU && sums[j] < 0 ? 0 : sums[j];
        }
    }
}
