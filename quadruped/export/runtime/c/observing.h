#pragma once
#include "common.h"
/* It follows the header of one kind of policy, which has GaitMemory and gait_act. */

typedef struct {
    GaitMemory memory;
    int open_loop_pose;
    float last_action[GAIT_JOINTS], command[3];
} GaitState;

#if GAIT_TAKES_COMMANDS
/* Left is positive. Zeros stop it, and so does anything that is not a number. */
static inline void gait_drive(GaitState *state, float forward_m_s, float sideways_m_s, float turn_rad_s) {
    state->command[0] = gait_finite(forward_m_s);
    state->command[1] = gait_finite(sideways_m_s);
    state->command[2] = gait_finite(turn_rad_s);
}
#endif

static inline void gait_reset(GaitState *state) {
    memset(state, 0, sizeof *state);
#if GAIT_TAKES_COMMANDS
    state->command[0] = GAIT_FORWARD_M_S;
#endif
}

/* The policy as it was trained: from an observation to an action, both from -1 to 1. */
static inline void gait_policy(GaitState *state, const float *observation, float *action) {
    gait_act(&state->memory, observation, action);
}

/* The observation is picked from the readings, gravity's direction, the last action and the command, and is scaled. */
static inline void gait_observe(const GaitState *state, const float *readings, float *observation) {
    float sources[GAIT_INPUTS + 3 + GAIT_JOINTS + 3];
    memcpy(sources, readings, GAIT_INPUTS * sizeof *sources);
#if GAIT_HEADING_INPUT >= 0
    sources[GAIT_HEADING_INPUT] = gait_wrapped(gait_finite(readings[GAIT_HEADING_INPUT]));
#endif
#if GAIT_OBSERVES_GRAVITY
    float roll_rad = gait_finite(readings[GAIT_ROLL_INPUT]), pitch_rad = gait_finite(readings[GAIT_PITCH_INPUT]);
    sources[GAIT_INPUTS] = sin(pitch_rad);
    sources[GAIT_INPUTS + 1] = -sin(roll_rad) * cos(pitch_rad);
    sources[GAIT_INPUTS + 2] = -cos(roll_rad) * cos(pitch_rad);
#endif
    memcpy(sources + GAIT_INPUTS + 3, state->last_action, sizeof state->last_action);
    memcpy(sources + GAIT_INPUTS + 3 + GAIT_JOINTS, state->command, sizeof state->command);
    for (int i = 0; i < GAIT_OBSERVED; i++) {
        float from_middle = sources[GAIT_READ_INTEGER(GAIT_SOURCES, i)] - GAIT_READ(GAIT_MIDDLES, i);
        observation[i] = gait_within(from_middle / GAIT_READ(GAIT_REACHES, i), GAIT_READ(GAIT_BOUNDS, i));
    }
}

/* From the GAIT_INPUTS readings to GAIT_JOINTS targets in radians. */
static inline void gait_step(GaitState *state, const float *readings, float *targets_rad) {
    float observation[GAIT_OBSERVED];
    gait_observe(state, readings, observation);
    gait_policy(state, observation, targets_rad);
    memcpy(state->last_action, targets_rad, sizeof state->last_action);
    gait_targets(targets_rad);
}

/* The next pose of the gait's cycle. It needs no readings. */
static inline void gait_open_loop_step(GaitState *state, float *targets_rad) {
    int first = state->open_loop_pose * GAIT_JOINTS;
    for (int j = 0; j < GAIT_JOINTS; j++) targets_rad[j] = gait_in_range(j, GAIT_READ(GAIT_CYCLE_RAD, first + j));
    state->open_loop_pose = (state->open_loop_pose + 1) % GAIT_CYCLE_POSES;
}
