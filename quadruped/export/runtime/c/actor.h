#pragma once
#include "network.h"

/* The policy is a network, and remembers nothing. */
typedef char GaitMemory;

/* The gait grows out of a pattern of angles. A robot at rest is taken to have a little of it, so that it starts. */
static inline void gait_start(float *observation) {
    float swing = 0;
    for (int i = 0; i < GAIT_MODE_SIZE; i++) swing += GAIT_READ(GAIT_MODE, i) * observation[i];
    if (fabs(swing) >= GAIT_LEAST_SWING) return;
    float missing = (swing < 0 ? -GAIT_LEAST_SWING : GAIT_LEAST_SWING) - swing;
    for (int i = 0; i < GAIT_MODE_SIZE; i++) observation[i] += missing * GAIT_READ(GAIT_MODE, i);
}

/* The mean of a normal that is cut off at -1 and 1. Its tails are Abramowitz and Stegun's 26.2.17. */
static inline float gait_mean(float mu, float sigma) {
    float pull = 0, mass = 1;
    for (int side = -1; side <= 1; side += 2) {
        float z = (1 - side * mu) / sigma, t = 1 / (1 + 0.2316419f * z), density = 0.39894228f * exp(-z * z / 2);
        mass -= density * t * (0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.821256f + t * 1.3302744f))));
        pull -= side * density;
    }
    return mu + sigma * pull / mass;
}

/* The outputs are a pose for each component of a mixture, and then their gates, of which the largest picks one. */
static inline void gait_act(GaitMemory *memory, const float *observation, float *action) {
    float values[GAIT_WIDEST];
    const float *gates = values + GAIT_COMPONENTS * GAIT_JOINTS;
    int best = 0;
    memcpy(values, observation, GAIT_OBSERVED * sizeof *values);
    gait_start(values);
    gait_network(values);
    for (int k = 1; k < GAIT_COMPONENTS; k++) best = gates[k] > gates[best] ? k : best;
    for (int j = 0; j < GAIT_JOINTS; j++) {
        int output = best * GAIT_JOINTS + j;
        action[j] = gait_within(GAIT_HAS_SIGMAS ? gait_mean(values[output], GAIT_READ(GAIT_SIGMAS, output)) : values[output], 1);
    }
    (void)memory;
}
