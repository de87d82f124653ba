#pragma once
#include "common.h"

static inline GaitServo gait_servo(int joint) {
    GaitServo servo;
    GAIT_COPY(&servo, &GAIT_SERVOS[joint], sizeof servo);
    return servo;
}

/* What the thigh adds to the angle of a knee's servo, where that drives the knee by a rod or a belt. */
static inline float gait_from_thigh_rad(int joint, const float *angles_rad) {
    int thigh = GAIT_READ_INTEGER(GAIT_THIGHS, joint);
    if (thigh < 0) return 0;
    float centre_rad = GAIT_READ(&GAIT_SERVOS[thigh].centre_deg, 0) / GAIT_DEG_PER_RAD;
    return GAIT_READ(GAIT_THIGH_SHARES, joint) * (angles_rad[thigh] - centre_rad);
}

/* From the joints' angles to those that their servos must make, in place. They differ only for such a knee. */
static inline void gait_couple(float *angles_rad) {
    for (int j = GAIT_JOINTS - 1; GAIT_HAS_COUPLING && j > 0; j--) angles_rad[j] += gait_from_thigh_rad(j, angles_rad);
}

static inline void gait_uncouple(float *angles_rad) {
    for (int j = 1; GAIT_HAS_COUPLING && j < GAIT_JOINTS; j++) angles_rad[j] -= gait_from_thigh_rad(j, angles_rad);
}

static inline float gait_exact_us(const GaitServo *servo, float angle_rad) {
    float from_centre_deg = GAIT_DEG_PER_RAD * angle_rad - servo->centre_deg;
    return gait_clamp(servo->centre_us + servo->direction * servo->us_per_deg * from_centre_deg, servo->min_us, servo->max_us);
}

/* The pulse for an angle. It is never past the servo's safe ends. */
GAIT_SHARED int gait_pulse_us(const GaitServo *servo, float angle_rad) {
    return (int)(gait_exact_us(servo, angle_rad) + 0.5f);
}

/* For a servo that takes an angle: that from the middle of its travel, where a pulse would be 1500 us. */
static inline float gait_to_servo(int joint, float angle_rad) {
    GaitServo servo = gait_servo(joint);
    if (GAIT_READ_INTEGER(GAIT_THIGHS, joint) < 0) angle_rad = gait_in_range(joint, angle_rad);
    return (gait_exact_us(&servo, angle_rad) - 1500) / (GAIT_DEG_PER_RAD * servo.us_per_deg);
}

static inline float gait_from_servo(int joint, float servo_rad) {
    GaitServo servo = gait_servo(joint);
    float from_centre_deg = GAIT_DEG_PER_RAD * servo_rad + (1500 - servo.centre_us) / servo.us_per_deg;
    return (servo.centre_deg + servo.direction * from_centre_deg) / GAIT_DEG_PER_RAD;
}
