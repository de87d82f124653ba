#pragma once
#include "common.h"

typedef struct {
    float held_rad, error_rad;
    float drift; /* the integral term: the share of turn that it has found it needs to go straight */
    int was_read;
} GaitHeading;

/* The share of turn that holds the heading, which moves on by the turn that is asked for.
 * While it is not holding, it takes the heading that it has. A reading that is not a number was not made. */
GAIT_SHARED float gait_correction(GaitHeading *heading, float reading_rad, float yaw_rad, int is_holding, float turn_rad) {
    is_holding &= heading->was_read;
    heading->was_read = !isnan(reading_rad);
    if (!heading->was_read) return 0;
    float now_rad = gait_finite(reading_rad) - yaw_rad;
    if (!is_holding) heading->held_rad = now_rad, heading->drift = 0;
    float error_rad = gait_wrapped(heading->held_rad - now_rad);
    gait_filter(&heading->error_rad, error_rad, GAIT_HEADING_SHARE);
    if (!is_holding) return 0;
    /* It waits for a robot that lags. With no sensor the reading stays at 0, and it would wait for ever. */
    float room_rad = GAIT_MOST_LAG_RAD - (turn_rad < 0 ? -error_rad : error_rad);
    if (room_rad > 0 && reading_rad != 0) heading->held_rad = gait_wrapped(heading->held_rad + gait_within(turn_rad, room_rad));
    float correction = gait_within(heading->error_rad * GAIT_CORRECTION_PER_RAD, GAIT_MOST_CORRECTION);
    float change = gait_within(correction, GAIT_MOST_DRIFT / 2) * GAIT_DRIFT_SHARE;
    heading->drift = gait_within(heading->drift + change, GAIT_MOST_DRIFT);
    return correction + heading->drift;
}
