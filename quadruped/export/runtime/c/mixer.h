#pragma once
#include "crawl.h"

/* GAIT_CYCLES has actions by cycle, sample and joint. The trot's are: in place, forward, back, left, right, turn left
 * and turn right. From GAIT_SLOW_CYCLE on are the same seven of the slow gait. */
typedef struct {
    float phase, amplitude, blend[3], pace[GAIT_PACE]; /* the amplitude is 0 in the stance, and 1 in the blend */
} GaitMixer;

/* The cycles that are being mixed: five of each gait at most, and two for a slope. */
typedef struct {
    int count, starts[12];
    float shares[12];
} GaitMixture;

/* The share of each axis's cycle for these shares of the limits: between the eight points of the grid around them. */
GAIT_SHARED void gait_blend(const float *shares, float *blend) {
    int first[3];
    float beyond[3];
    for (int axis = 0; axis < 3; axis++) {
        int last = GAIT_READ_INTEGER(GAIT_POINTS, axis) - 1;
        float place = (shares[axis] + 1) / 2 * last;
        first[axis] = (int)place < last ? (int)place : last - 1;
        beyond[axis] = place - first[axis];
    }
    for (int corner = 0; corner < 8; corner++) {
        int point = 0;
        float weight = GAIT_BLENDS_UNIT;
        for (int axis = 0; axis < 3; axis++) {
            int side = corner >> axis & 1;
            point = point * GAIT_READ_INTEGER(GAIT_POINTS, axis) + first[axis] + side;
            weight *= side ? beyond[axis] : 1 - beyond[axis];
        }
        for (int axis = 0; axis < 3; axis++) blend[axis] += weight * GAIT_READ_INTEGER(GAIT_BLENDS, 3 * point + axis);
    }
}

GAIT_SHARED void gait_add_cycle(GaitMixture *mixture, int cycle, float share) {
    if (share == 0) return;
    mixture->starts[mixture->count] = cycle * GAIT_SAMPLES * GAIT_JOINTS;
    mixture->shares[mixture->count++] = GAIT_CYCLES_UNIT * share;
}

/* Add a share of the gait whose cycles begin at `first`, in this blend. Returns the blend's frequency in the trot. */
static inline float gait_add_gait(GaitMixture *mixture, int first, const float *blend, float share) {
    float hz = 0;
    for (int axis = 0; axis <= 3; axis++) {
        int cycle = axis < 3 ? 1 + 2 * axis + (blend[axis] < 0) : 0;
        float part = axis < 3 ? fabs(blend[axis]) : 1 - gait_size(blend);
        hz += part * GAIT_READ(GAIT_CYCLES_HZ, cycle);
        gait_add_cycle(mixture, first + cycle, share * part);
    }
    return hz;
}

/* Fill the mixture for the mixer's blend and pace, and return the time of its cycle. */
static inline float gait_fill(GaitMixture *mixture, const GaitMixer *mixer, float steepness, float extra_lift) {
    float gear = GAIT_HAS_CRAWL ? mixer->pace[GAIT_GEAR] : 1, slow = 1 - gear;
    float hz = gait_add_gait(mixture, 0, mixer->blend, gear);
    gait_add_cycle(mixture, GAIT_LIFT_CYCLE, gear * extra_lift);
    if (GAIT_UPHILL_HZ > 0 && mixer->blend[0] > 0) {
        float uphill = steepness * mixer->blend[0]; /* takes the place of as much of the forward cycle */
        gait_add_cycle(mixture, GAIT_UPHILL_CYCLE, gear * uphill);
        gait_add_cycle(mixture, 1, -gear * uphill);
        hz += uphill * (GAIT_UPHILL_HZ - GAIT_READ(GAIT_CYCLES_HZ, 1));
    }
    if (!GAIT_HAS_CRAWL) return 1 / hz;
    gait_add_gait(mixture, GAIT_SLOW_CYCLE, mixer->pace, slow);
    gait_add_cycle(mixture, GAIT_SLOW_LIFT_CYCLE, slow * extra_lift);
    return (gear / hz + slow / (GAIT_SLOW_HZ * mixer->pace[GAIT_SLOW_TEMPO])) * (1 + 4 * GAIT_OVERSHOOT * gear * slow);
}

/* One joint's action in the mixture, at a phase from -1 on. */
GAIT_SHARED float gait_sampled(const GaitMixture *mixture, float phase, int joint) {
    if (!mixture->count) return 0;
    float place = (phase + 1) * GAIT_SAMPLES, sums[2] = {0, 0};
    uint8_t sample = (uint8_t)place;
    for (uint8_t side = 0; side < 2; side++) {
        int index = (uint8_t)(sample + side) % GAIT_SAMPLES * GAIT_JOINTS + joint;
        for (int k = 0; k < mixture->count; k++) {
            sums[side] += mixture->shares[k] * GAIT_READ_INTEGER(GAIT_CYCLES, mixture->starts[k] + index);
        }
    }
    gait_filter(&sums[0], sums[1], place - sample);
    return sums[0];
}

/* Go on towards the blend that gives these shares of the limits, or towards standing still if they are all 0. */
GAIT_SHARED void gait_follow(GaitMixer *mixer, const float *shares) {
    int is_asked = gait_size(shares) > 0;
    float wanted[3] = {0, 0, 0};
    if (is_asked) gait_blend(shares, wanted);
    float distance = gait_distance(mixer->blend, wanted);
    float way = distance > GAIT_MOST_CHANGE ? GAIT_MOST_CHANGE / distance : 1;
    for (int axis = 0; axis < 3; axis++) gait_filter(&mixer->blend[axis], wanted[axis], way);
    float slow_distance = GAIT_HAS_CRAWL ? gait_change_pace(mixer->pace, shares, mixer->amplitude == 0) : 0;
    int is_settling = !is_asked && distance <= GAIT_FADE_SHARE && slow_distance <= GAIT_FADE_SHARE;
    gait_approach(&mixer->amplitude, !is_settling, GAIT_MOST_CHANGE / GAIT_FADE_SHARE);
}

/* The next action. The tempo and the lift are factors of those that were learned. */
GAIT_SHARED void gait_mix(GaitMixer *mixer, float steepness, float tempo, float lift, float *action) {
    GaitMixture mixture, sway;
    mixture.count = sway.count = 0;
    float cycle_s = gait_fill(&mixture, mixer, steepness, lift - 1), stagger = mixer->pace[GAIT_STAGGER];
    gait_add_cycle(&sway, GAIT_SWAY_CYCLE, stagger);
    for (int j = 0; j < GAIT_JOINTS; j++) {
        float pose = gait_sampled(&mixture, mixer->phase + stagger * GAIT_READ(GAIT_LEADS, j), j);
        action[j] = GAIT_READ(GAIT_AT_REST, j);
        gait_filter(&action[j], pose + gait_sampled(&sway, mixer->phase, j), mixer->amplitude);
        action[j] = gait_within(action[j], 1);
    }
    float phase = mixer->amplitude > 0 ? mixer->phase + tempo * GAIT_PERIOD_S / cycle_s : 0;
    mixer->phase = phase - floor(phase);
}
