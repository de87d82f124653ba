#pragma once
#include "common.h"

/* The policy plays a cycle of poses, and steers if it observes its heading. */
typedef struct {
    int pose;
    float last_heading;
} GaitMemory;

static inline void gait_act(GaitMemory *memory, const float *observation, float *action) {
    float error = 0;
#if GAIT_HEADING_INDEX >= 0
    float heading = observation[GAIT_HEADING_INDEX];
    error = gait_within((heading + memory->last_heading) / 2, GAIT_MOST_ERROR); /* the mean cancels the wag */
    memory->last_heading = heading;
#endif
    for (int j = 0; j < GAIT_JOINTS; j++) {
        int index = memory->pose * GAIT_JOINTS + j;
        float steering = GAIT_HEADING_INDEX >= 0 ? error * GAIT_READ(GAIT_STEERING, index) : 0;
        action[j] = gait_within(GAIT_READ(GAIT_POSES, index) + steering, 1);
    }
    memory->pose = (memory->pose + 1) % GAIT_POSE_COUNT;
    (void)observation;
}
