#pragma once
#include "commands.h"
#include "network.h"

/* The policy is a base gait and a network's correction of it. The base gait has actions by tick of its cycle and by
 * joint: GAIT_IN_PLACE, and GAIT_STRIDES, which is added to that at the limit in each of the six directions. */
typedef struct {
    int tick;
    float shares[3], amplitude, last_heading_rad, heading_error_rad, steering;
    float means[GAIT_SENSED_COUNT + 1], correction[GAIT_JOINTS];
} GaitMemory;

static inline void gait_follow(GaitMemory *memory, const float *command) {
    float wanted[3];
    int is_moving = 0;
    gait_shares(command, wanted);
    for (int axis = 0; axis < 3; axis++) {
        gait_approach(&memory->shares[axis], wanted[axis], GAIT_MOST_CHANGE);
        is_moving |= wanted[axis] != 0 || fabs(memory->shares[axis]) > GAIT_NEGLIGIBLE;
    }
    gait_approach(&memory->amplitude, is_moving, GAIT_FADE_CHANGE);
}

/* Make up for the turn that was asked for and not made. */
static inline void gait_steer(GaitMemory *memory, const float *observation, int is_walking) {
    float asked_rad = memory->shares[2] * GAIT_TURN_RAD_S * GAIT_PERIOD_S, turn_rad = asked_rad;
#if GAIT_HEADING_INDEX >= 0
    float heading_rad = GAIT_PI * gait_finite(observation[GAIT_HEADING_INDEX]);
    turn_rad = gait_wrapped(heading_rad - memory->last_heading_rad);
    memory->last_heading_rad = heading_rad;
#elif GAIT_TURN_RATE_INDEX >= 0
    turn_rad = gait_finite(observation[GAIT_TURN_RATE_INDEX]) * GAIT_PERIOD_S;
#endif
    float error_rad = memory->heading_error_rad + asked_rad - turn_rad;
    memory->heading_error_rad = is_walking * gait_within(error_rad, GAIT_MOST_HEADING_ERROR_RAD);
    gait_filter(&memory->steering, memory->heading_error_rad * GAIT_STEERING_PER_RAD, GAIT_STEERING_SHARE);
    memory->steering *= is_walking;
    (void)observation;
}

/* While the robot stands, it keeps nothing. */
static inline void gait_act(GaitMemory *memory, const float *observation, float *action) {
    float values[GAIT_WIDEST], aims[3], *input = values;
    int is_walking = memory->amplitude > GAIT_NEGLIGIBLE;
    memory->tick = is_walking * (memory->tick + 1) % GAIT_TICKS;
    gait_follow(memory, observation + GAIT_OBSERVED - 3);
    gait_steer(memory, observation, is_walking);

    for (int i = 0; i < GAIT_SENSED_COUNT; i++) {
        float sensed = *input++ = gait_finite(observation[GAIT_READ_INTEGER(GAIT_SENSED, i)]);
        if (!is_walking) memory->means[i] = sensed;
        gait_filter(&memory->means[i], sensed, GAIT_MEMORY_SHARE);
    }
    for (int i = 0; i < GAIT_SENSED_COUNT; i++) *input++ = memory->means[i];
    for (int j = 0; j < GAIT_JOINTS; j++) *input++ = memory->correction[j] *= is_walking;
    for (int axis = 0; axis < 3; axis++) *input++ = aims[axis] = memory->shares[axis] + (axis == 2) * memory->steering;
    *input++ = memory->amplitude;
    for (int hand = 0; hand < 2; hand++) *input++ = GAIT_READ(GAIT_CLOCK, 2 * memory->tick + hand);
    for (int k = 0; k < 6; k++) *input++ = aims[k / 2] * GAIT_READ(GAIT_CLOCK, 2 * memory->tick + k % 2);
    gait_network(values);

    for (int j = 0; j < GAIT_JOINTS; j++) {
        gait_filter(&memory->correction[j], gait_within(values[j], GAIT_MOST_OUTPUT), GAIT_SMOOTHING_SHARE);
        float offset = GAIT_READ(GAIT_IN_PLACE, memory->tick * GAIT_JOINTS + j);
        offset += GAIT_READ(GAIT_SCALES, j) * memory->correction[j];
        for (int axis = 0; axis < 3; axis++) {
            int row = 6 * memory->tick + 2 * axis + (aims[axis] < 0);
            offset += fabs(aims[axis]) * GAIT_READ(GAIT_STRIDES, row * GAIT_JOINTS + j);
        }
        action[j] = gait_within(GAIT_READ(GAIT_AT_REST, j) + memory->amplitude * offset, 1);
    }
}
