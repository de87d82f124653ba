#pragma once
#include "common.h"

/* Of the trunk's rise, roll, pitch and yaw. GAIT_POSE_LIMITS has the limit to each side of each. GAIT_POSE_OFFSETS
 * has, for each of those and each joint, the factors of the share of that limit and of its square. */
typedef struct {
    float asked[4], shares[4]; /* the shares of the limits are those that it has now */
    float slope_rad[2];        /* the roll and the pitch of the ground */
} GaitPosture;

GAIT_SHARED float gait_pose_limit(int axis, float side) { return GAIT_READ(GAIT_POSE_LIMITS, 2 * axis + (side < 0)); }

GAIT_SHARED float gait_made(const GaitPosture *posture, int axis) {
    return posture->shares[axis] * gait_pose_limit(axis, posture->shares[axis]);
}

static inline float gait_steepness(const GaitPosture *posture) {
    if (!(GAIT_UPHILL_HZ > 0)) return 0;
    return gait_share((-posture->slope_rad[1] - GAIT_LEAST_STEEP_RAD) / (GAIT_MOST_STEEP_RAD - GAIT_LEAST_STEEP_RAD));
}

/* Take the ground's slope out of the wanted pose. A roll or a pitch that is not a number was not read. */
static inline void gait_level(GaitPosture *posture, const float *tilt_rad, float amplitude, float *wanted) {
    for (int k = 0; k < 2; k++) {
        float ground_rad = gait_within(tilt_rad[k], GAIT_TILT_SPAN_RAD) - gait_made(posture, 1 + k);
        gait_filter(&posture->slope_rad[k], ground_rad, GAIT_SLOPE_SHARE);
        if (isnan(tilt_rad[k])) posture->slope_rad[k] = 0;
        wanted[1 + k] -= posture->slope_rad[k] * (1 - amplitude * (1 - GAIT_LEVELLING));
    }
}

/* Go on towards the wanted pose, and add it to the gait's action. The axes share the legs' reach. */
GAIT_SHARED void gait_add_pose(GaitPosture *posture, float *wanted, float amplitude, float *action) {
    float size = 0;
    for (int axis = 0; axis < 4; axis++) {
        float limit = gait_pose_limit(axis, wanted[axis]);
        wanted[axis] = limit > 0 ? wanted[axis] / limit : 0;
        size += fabs(wanted[axis]);
    }
    float excess = size / (1 - amplitude * (1 - GAIT_WALKING_SHARE));
    for (int axis = 0; axis < 4; axis++) {
        gait_approach(&posture->shares[axis], excess > 1 ? wanted[axis] / excess : wanted[axis], GAIT_MOST_POSE_CHANGE);
        int first = (2 * axis + (posture->shares[axis] < 0)) * 2 * GAIT_JOINTS;
        float share = fabs(posture->shares[axis]);
        for (int j = 0; j < GAIT_JOINTS && share > 0; j++) {
            float curve = share * GAIT_READ_INTEGER(GAIT_POSE_OFFSETS, first + GAIT_JOINTS + j);
            action[j] += (curve + GAIT_READ_INTEGER(GAIT_POSE_OFFSETS, first + j)) * share * GAIT_POSE_OFFSETS_UNIT;
        }
    }
    for (int j = 0; j < GAIT_JOINTS; j++) action[j] = gait_within(action[j], 1);
}
