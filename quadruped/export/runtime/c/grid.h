#pragma once
#include "common.h"

/* The policy has a pose for each cell of a grid over the observation, and remembers nothing. */
typedef char GaitMemory;

static inline void gait_act(GaitMemory *memory, const float *observation, float *action) {
    long cell = 0;
    for (int i = 0; i < GAIT_OBSERVED; i++) {
        int part = 0;
        while (part < GAIT_CUTS - 1 && observation[i] >= 2.0f * (part + 1) / GAIT_CUTS - 1) part++;
        cell = cell * GAIT_CUTS + part;
    }
    for (int j = 0; j < GAIT_JOINTS; j++) action[j] = GAIT_READ(GAIT_POSES, cell * GAIT_JOINTS + j);
    (void)memory;
}
