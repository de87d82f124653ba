#pragma once
#include "heading.h"
#include "mixer.h"
#include "posture.h"

enum { GAIT_TRIM, GAIT_TEMPO, GAIT_LIFT, GAIT_HEIGHT, GAIT_TUNINGS };

typedef struct {
    float command[3], tuning[GAIT_TUNINGS];
    GaitMixer mixer;
    GaitPosture posture;
    GaitHeading heading;
} GaitState;

/* It also takes the tuning of the servo file. */
static inline void gait_reset(GaitState *state) {
    memset(state, 0, sizeof *state);
    state->command[0] = GAIT_FORWARD_M_S;
    GAIT_COPY(state->tuning, GAIT_TUNING, sizeof state->tuning);
    state->mixer.pace[GAIT_SLOW_TEMPO] = state->mixer.pace[GAIT_GEAR] = 1;
}

/* Left is positive. Zeros stop it, and so does anything that is not a number. */
static inline void gait_drive(GaitState *state, float forward_m_s, float sideways_m_s, float turn_rad_s) {
    state->command[0] = forward_m_s;
    state->command[1] = sideways_m_s;
    state->command[2] = turn_rad_s;
}

/* Move the trunk from the stance, until the next call or reset. A pose past the limits is scaled down. */
static inline void gait_pose(GaitState *state, float rise_m, float roll_rad, float pitch_rad, float yaw_rad) {
    const float pose[4] = {rise_m, roll_rad, pitch_rad, yaw_rad};
    for (int axis = 0; axis < 4; axis++) state->posture.asked[axis] = gait_finite(pose[axis]);
}

/* Lower the trunk as far as it goes. A pose of zeros stands up again. */
static inline void gait_sit(GaitState *state) { gait_pose(state, -GAIT_POSE_DOWN_M - state->tuning[GAIT_HEIGHT], 0, 0, 0); }

/* A value past its range is taken as that end. One that is not a number changes nothing. */
static inline void gait_tune(GaitState *state, int tuning, float value) {
    if (isnan(value)) return;
    state->tuning[tuning] = gait_clamp(value, GAIT_READ(GAIT_LEAST_TUNING, tuning), GAIT_READ(GAIT_MOST_TUNING, tuning));
}

static inline void gait_trim(GaitState *state, float left_deg_per_m) { gait_tune(state, GAIT_TRIM, left_deg_per_m); }
static inline void gait_tempo(GaitState *state, float factor) { gait_tune(state, GAIT_TEMPO, factor); }
static inline void gait_lift(GaitState *state, float factor) { gait_tune(state, GAIT_LIFT, factor); }
static inline void gait_height(GaitState *state, float rise_m) { gait_tune(state, GAIT_HEIGHT, rise_m); }

/* Add the trim and the hold on heading to the share of turn. */
static inline void gait_steer(GaitState *state, float heading_rad, float *shares) {
    if (!(GAIT_TURN_RAD_S > 0)) return;
    int is_holding = gait_size(shares) > 0 && state->mixer.amplitude > 0;
    float turn_rad = shares[2] * state->tuning[GAIT_TEMPO] * (GAIT_TURN_RAD_S * GAIT_PERIOD_S);
    float correction = gait_correction(&state->heading, heading_rad, gait_made(&state->posture, 3), is_holding, turn_rad);
    float forward_m_s = shares[0] * (shares[0] < 0 ? GAIT_BACKWARD_M_S : GAIT_FORWARD_M_S);
    float trim = state->tuning[GAIT_TRIM] * forward_m_s * GAIT_TURN_PER_DEG_S;
    shares[2] = gait_within(shares[2] + trim + correction, 1);
}

/* `imu_rad` has the roll, the pitch and the heading. Any that was not read is not a number. */
GAIT_SHARED void gait_act(GaitState *state, const float *command, const float *imu_rad, float *action) {
    float shares[3], pose[4];
    gait_shares(command, shares);
    gait_steer(state, imu_rad[2], shares);
    gait_follow(&state->mixer, shares);
    gait_mix(&state->mixer, gait_steepness(&state->posture), state->tuning[GAIT_TEMPO], state->tuning[GAIT_LIFT], action);
    memcpy(pose, state->posture.asked, sizeof pose);
    pose[0] += state->tuning[GAIT_HEIGHT];
    gait_level(&state->posture, imu_rad, state->mixer.amplitude, pose);
    gait_add_pose(&state->posture, pose, state->mixer.amplitude, action);
}

/* The policy as it was trained: from an observation to an action, both from -1 to 1. */
static inline void gait_policy(GaitState *state, const float *observation, float *action) {
    float imu_rad[3];
    for (int k = 0; k < 3; k++) {
        int index = GAIT_READ_INTEGER(GAIT_IMU_INDICES, k);
        imu_rad[k] = index < 0 ? NAN : gait_within(observation[index], 1) * (k < 2 ? GAIT_TILT_SPAN_RAD : GAIT_PI);
    }
    gait_act(state, observation + GAIT_OBSERVED - 3, imu_rad, action);
}

/* From the GAIT_INPUTS readings to GAIT_JOINTS targets in radians. It uses only the roll, the pitch and the heading. */
static inline void gait_step(GaitState *state, const float *readings, float *targets_rad) {
    const float imu_rad[3] = {readings[GAIT_ROLL_INPUT], readings[GAIT_PITCH_INPUT], readings[GAIT_HEADING_INPUT]};
    gait_act(state, state->command, imu_rad, targets_rad);
    gait_targets(targets_rad);
}

/* The next pose. It needs no readings. */
static inline void gait_open_loop_step(GaitState *state, float *targets_rad) {
    const float unread[3] = {NAN, NAN, NAN};
    gait_act(state, state->command, unread, targets_rad);
    gait_targets(targets_rad);
}
