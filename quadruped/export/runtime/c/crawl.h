#pragma once
#include "commands.h"

/* A pace is the slow gait's share of its stride for each axis, and then these: its frequency's factor, the trot's share
 * of the mixture, and how far the front legs lead the rear ones, which makes a crawl of it. */
enum { GAIT_SLOW_TEMPO = 3, GAIT_GEAR, GAIT_STAGGER, GAIT_PACE };

/* The stride grows with the command, then the tempo, and then the trot takes over. */
static inline void gait_pace_for(const float *shares, float *pace) {
    int is_backward = shares[0] < 0;
    for (int axis = 0; axis < 3; axis++) pace[axis] = shares[axis] * GAIT_READ(GAIT_SLOW_STRIDES, axis + (axis || is_backward));
    if (!is_backward) pace[2] += GAIT_SLOW_TRIM * pace[0];
    float size = gait_size(pace), tempo = size > GAIT_LEAST_TEMPO ? size : GAIT_LEAST_TEMPO;
    float unchanged = gait_share((GAIT_LAST_TEMPO - size) / (GAIT_LAST_TEMPO - GAIT_FIRST_TEMPO));
    for (int axis = 0; axis < 3; axis++) pace[axis] /= tempo;
    pace[GAIT_SLOW_TEMPO] = gait_within(tempo, GAIT_LAST_TEMPO);
    pace[GAIT_GEAR] = 1 - unchanged * unchanged;
    float stagger = gait_share(1 - pace[GAIT_GEAR] / GAIT_UNSTAGGERED_GEAR);
    pace[GAIT_STAGGER] = is_backward ? -stagger : stagger;
}

/* It stops in the gear that it is in, and starts in the one that it needs. Returns how far its strides had to go. */
static inline float gait_change_pace(float *pace, const float *shares, int is_starting) {
    float wanted[GAIT_PACE];
    const size_t gear_bytes = (GAIT_PACE - GAIT_SLOW_TEMPO) * sizeof *pace;
    gait_pace_for(shares, wanted);
    if (gait_size(shares) == 0) memcpy(wanted + GAIT_SLOW_TEMPO, pace + GAIT_SLOW_TEMPO, gear_bytes);
    if (is_starting) memcpy(pace + GAIT_SLOW_TEMPO, wanted + GAIT_SLOW_TEMPO, gear_bytes);
    float distance = gait_distance(pace, wanted) * (1 - pace[GAIT_GEAR]) / GAIT_READ(GAIT_PACE_RATES, 0);
    for (int k = 0; k < GAIT_PACE; k++) gait_approach(&pace[k], wanted[k], GAIT_MOST_CHANGE * GAIT_READ(GAIT_PACE_RATES, k));
    return distance;
}
