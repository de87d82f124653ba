#pragma once
#include "bus.h"

// ---- An MPU6050, in its default ranges
// The gyro turns the direction that is up, and the accelerometer slowly corrects it. The heading is the gyro's alone.

const uint8_t IMU_ADDRESS = 0x68, IMU_FILTER_REGISTER = 0x1A, IMU_DATA_REGISTER = 0x3B, IMU_POWER_REGISTER = 0x6B;
const uint8_t IMU_FILTER_20_HZ = 4, IMU_DATA_BYTES = 14, IMU_GYRO_WORD = 4;
const float IMU_G_PER_COUNT = 1 / 16384.0f, IMU_RAD_S_PER_COUNT = 1 / (131 * GAIT_DEG_PER_RAD);
const float IMU_FRAME_S = FRAME_US * 1e-6f;
const float IMU_UP_SHARE = 0.01f;  // of the way to the accelerometer's direction, in half a frame
const float IMU_STILL_RAD_S = 0.03f;  // from the mean rate
const float IMU_LEAST_UP = 0.7f;
const uint8_t IMU_STILL_FRAMES = 50, IMU_MEAN_FRAMES = 200, IMU_MOST_MISSES = 5;

enum { IMU_ABSENT, IMU_LEARNING, IMU_TILTED, IMU_READY };
uint8_t imu_state = IMU_LEARNING, imu_misses, imu_still_frames;
float imu_up[3], imu_rates_rad_s[3], imu_heading_rad;  // in the trunk's axes
float imu_mean_rad_s[3], imu_bias_rad_s[3];

void start_imu() {
  write_register(IMU_ADDRESS, IMU_POWER_REGISTER, 0);
  write_register(IMU_ADDRESS, IMU_FILTER_REGISTER, IMU_FILTER_20_HZ);
}

// In the trunk's axes. Returns whether it answered. One that has lost its power comes back asleep, and gives zeros.
bool read_imu(float *up_g, float *rates_rad_s) {
  const uint8_t first = IMU_DATA_REGISTER;
  if (!write_bytes(IMU_ADDRESS, &first, 1) || Wire.requestFrom(IMU_ADDRESS, IMU_DATA_BYTES) != IMU_DATA_BYTES) return false;
  int16_t words[IMU_DATA_BYTES / 2];
  for (uint8_t i = 0; i < IMU_DATA_BYTES; i++) words[i / 2] = (i % 2 ? uint16_t(words[i / 2]) << 8 : 0) | Wire.read();
  for (uint8_t axis = 0; axis < 3; axis++) {
    float sign = GAIT_READ_INTEGER(IMU_SIGNS, axis);
    const int16_t *counts = words + GAIT_READ_INTEGER(IMU_AXES, axis);
    up_g[axis] = sign * IMU_G_PER_COUNT * counts[0];
    rates_rad_s[axis] = sign * IMU_RAD_S_PER_COUNT * counts[IMU_GYRO_WORD];
  }
  return words[0] || words[1] || words[2];
}

// The gyro's bias is its mean rate, once that has been steady for a second.
void learn_bias(const float *rates_rad_s) {
  if (imu_still_frames < IMU_MEAN_FRAMES) imu_still_frames++;
  for (uint8_t axis = 0; axis < 3; axis++) {
    if (mode == WALKING || fabs(rates_rad_s[axis] - imu_mean_rad_s[axis]) > IMU_STILL_RAD_S) imu_still_frames = 1;
  }
  for (uint8_t axis = 0; axis < 3; axis++) gait_filter(&imu_mean_rad_s[axis], rates_rad_s[axis], 1.0f / imu_still_frames);
  if (imu_still_frames < IMU_STILL_FRAMES) return;
  memcpy(imu_bias_rad_s, imu_mean_rad_s, sizeof imu_bias_rad_s);
  imu_state = imu_up[2] > IMU_LEAST_UP ? IMU_READY : IMU_TILTED;
}

// For half a frame.
GAIT_SHARED void turn_up(const float *up_g) {
  const float *rates = imu_rates_rad_s;
  for (uint8_t axis = 0, next = 1, last = 2; axis < 3; last = axis, axis++, next = 3 - axis - last) {
    imu_up[axis] += (imu_up[next] * rates[last] - imu_up[last] * rates[next]) * (IMU_FRAME_S / 2);
    gait_filter(&imu_up[axis], up_g[axis], imu_state == IMU_READY ? IMU_UP_SHARE : 1);
  }
}

// A trunk that rolls and pitches turns too. That is worked out in the middle of the frame, or the heading would drift.
void turn_imu(const float *up_g) {
  const float *rates = imu_rates_rad_s, *up = imu_up;
  turn_up(up_g);
  float heading_rad_s = (rates[1] * up[1] + rates[2] * up[2]) / (up[1] * up[1] + up[2] * up[2]);
  imu_heading_rad = gait_wrapped(imu_heading_rad + gait_finite(heading_rad_s) * IMU_FRAME_S);
  turn_up(up_g);
}

// Call it once a frame.
void follow_imu() {
  float up_g[3], rates_rad_s[3];
  if (!read_imu(up_g, rates_rad_s)) {
    start_imu();
    if (imu_misses < IMU_MOST_MISSES) imu_misses++;
    else imu_state = IMU_ABSENT, imu_still_frames = 0;
    return;
  }
  imu_misses = 0;
  if (imu_state == IMU_ABSENT) imu_state = IMU_LEARNING;
  for (uint8_t axis = 0; axis < 3; axis++) imu_rates_rad_s[axis] = rates_rad_s[axis] - imu_bias_rad_s[axis];
  turn_imu(up_g);
  learn_bias(rates_rad_s);
}

// To 0.005 rad for a tilt of up to 45 degrees. The library's takes too much of a Nano's flash.
GAIT_SHARED float arctangent(float slope) { return slope / (1 + 0.28f * slope * slope); }

GAIT_SHARED float imu_roll_rad() { return arctangent(imu_up[1] / imu_up[2]); }

// The divisor is about the length of the part of up that is square to forward.
float imu_pitch_rad() { return arctangent(-imu_up[0] / (imu_up[2] + imu_up[1] * imu_roll_rad() / 2)); }
