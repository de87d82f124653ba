#pragma once
#include "robot.h"
#if HAS_IMU
#include "mpu6050.h"
#endif

// ---- Readings

bool is_among(int input, int first, int count) { return first >= 0 && input >= first && input < first + count; }

// The reading that GAIT_READING_NAMES has at this place. For a joint, return gait_from_servo(joint, what it reports).
float read_input(int input) {
#if HAS_IMU
  if (input == GAIT_ROLL_INPUT) return imu_roll_rad();
  if (input == GAIT_PITCH_INPUT) return imu_pitch_rad();
  if (input == GAIT_HEADING_INPUT) return imu_heading_rad;
  if (is_among(input, GAIT_GYRO_INPUT, 3)) return imu_rates_rad_s[input - GAIT_GYRO_INPUT];
#endif
  if (GAIT_IS_DRIVEN) return NAN;  // which a cpg gait does without
  return is_among(input, GAIT_ANGLES_INPUT, GAIT_JOINTS) ? commands_rad[input - GAIT_ANGLES_INPUT] : 0;
}

bool has_readings() {
#if HAS_IMU
  if (imu_state != IMU_READY) return false;
#endif
  return CLOSED_LOOP;
}
