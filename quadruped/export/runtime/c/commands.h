#pragma once
#include "common.h"

/* A command as shares of the limits. One that is past them is scaled down, and keeps its direction. */
static inline void gait_shares(const float *command, float *shares) {
    const float limits[3] = {command[0] < 0 ? GAIT_BACKWARD_M_S : GAIT_FORWARD_M_S, GAIT_SIDEWAYS_M_S, GAIT_TURN_RAD_S};
    float largest = 1;
    for (int axis = 0; axis < 3; axis++) {
        shares[axis] = limits[axis] > 0 ? gait_finite(command[axis]) / limits[axis] : 0;
        if (fabs(shares[axis]) > largest) largest = fabs(shares[axis]);
    }
    for (int axis = 0; axis < 3; axis++) shares[axis] /= largest;
}

/* The sum of the sizes of three numbers, one for each axis of a command. */
GAIT_SHARED float gait_size(const float *values) { return fabs(values[0]) + fabs(values[1]) + fabs(values[2]); }

GAIT_SHARED float gait_distance(const float *from, const float *to) {
    float gaps[3];
    for (int axis = 0; axis < 3; axis++) gaps[axis] = to[axis] - from[axis];
    return gait_size(gaps);
}
