#pragma once
#include "tables.h"

#define GAIT_PI 3.14159265f
#define GAIT_DEG_PER_RAD 57.29578f

/* A value that is not a number becomes the middle. */
static inline float gait_clamp(float value, float low, float high) {
    return value >= high ? high : value > low ? value : value <= low ? low : (low + high) / 2;
}

GAIT_SHARED float gait_within(float value, float most) { return gait_clamp(value, -most, most); }

GAIT_SHARED float gait_share(float value) { return gait_clamp(value, 0, 1); }

GAIT_SHARED float gait_finite(float value) { return gait_within(value, 1e6f); }

GAIT_SHARED float gait_wrapped(float angle_rad) {
    return angle_rad - 2 * GAIT_PI * floor(angle_rad / (2 * GAIT_PI) + 0.5f);
}

/* Move a value towards an aim, by `most` at most. */
GAIT_SHARED void gait_approach(float *value, float aim, float most) {
    *value = fabs(aim - *value) <= most ? aim : *value + gait_within(aim - *value, most);
}

/* Move a value by a share of its way to an aim. */
GAIT_SHARED void gait_filter(float *value, float aim, float share) { *value += (aim - *value) * share; }

static inline float gait_in_range(int joint, float angle_rad) {
    return gait_clamp(angle_rad, GAIT_READ(GAIT_LOW_RAD, joint), GAIT_READ(GAIT_HIGH_RAD, joint));
}

static inline float gait_stance(int joint) { return gait_in_range(joint, GAIT_READ(GAIT_STANCE_RAD, joint)); }

/* From an action to targets in radians, in place. */
static inline void gait_targets(float *values) {
    for (int j = 0; j < GAIT_JOINTS; j++) {
        float low = GAIT_READ(GAIT_LOW_RAD, j), high = GAIT_READ(GAIT_HIGH_RAD, j);
        values[j] = gait_clamp(low + (values[j] + 1) / 2 * (high - low), low, high);
    }
}

/* Move a command toward its target over step_s, as the simulated servos' commands moved. */
static inline float gait_ease(int joint, float command_rad, float target_rad, float step_s) {
    if (!GAIT_HAS_EASING) return step_s > 0 ? target_rad : command_rad; /* its targets are smooth already */
    float change_rad = (target_rad - command_rad) * (1 - exp(-step_s / GAIT_SERVO_LAG_S));
    return command_rad + gait_within(change_rad, GAIT_READ(GAIT_SPEED_RAD_S, joint) * step_s);
}
