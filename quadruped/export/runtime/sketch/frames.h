#pragma once
#include "pca9685.h"  // or pins.h
#include "readings.h"

// ---- Each frame

const long PERIOD_US = GAIT_PERIOD_S * 1e6 + 0.5;
const uint8_t PATIENCE_FRAMES = 50;  // with no command for this long, it comes to a stand
const int WAKING_FRAMES = 12;        // between one servo and the next
const int IMU_PATIENCE_FRAMES = 150;  // for which it waits, once it is up, to learn the gyro's bias
const int GENTLE_US = 20;            // a frame, for any move but the gait's
const float GENTLE_RAD = 0.04;

float targets_rad[GAIT_JOINTS];
unsigned long frame_began_us;
long until_action_us;
uint8_t frames_to_walk;
int waking_frames;
int chosen_joint, jogged_us;  // of calibration

bool slows_by_itself() { return GAIT_IS_DRIVEN || (GAIT_SLOWS_WITH_READINGS && has_readings()); }

// The gait begins anew, and keeps its tuning.
void restart_gait() {
#if GAIT_IS_DRIVEN
  float tuning[GAIT_TUNINGS];
  memcpy(tuning, state.tuning, sizeof tuning);
  gait_reset(&state);
  memcpy(state.tuning, tuning, sizeof tuning);
#else
  gait_reset(&state);
#endif
#if HAS_IMU
  imu_heading_rad = 0;
#endif
  until_action_us = 0;
}

void choose_targets() {
  if (!has_readings()) return gait_open_loop_step(&state, targets_rad);
  float readings[GAIT_INPUTS];
  for (int input = 0; input < GAIT_INPUTS; input++) readings[input] = read_input(input);
  gait_step(&state, readings, targets_rad);
}

void follow_gait() {
  for (; until_action_us <= 0; until_action_us += PERIOD_US) choose_targets();
  until_action_us -= FRAME_US;
  for (int joint = 0; joint < GAIT_JOINTS; joint++) {
    commands_rad[joint] = gait_ease(joint, commands_rad[joint], targets_rad[joint], FRAME_US * 1e-6f);
  }
}

void move() {
#if GAIT_TAKES_COMMANDS
  if (mode == STANDING) memset(state.command, 0, sizeof state.command);
#endif
  if (mode == WALKING || slows_by_itself()) return follow_gait();
  for (int joint = 0; joint < GAIT_JOINTS; joint++) gait_approach(&commands_rad[joint], gait_stance(joint), GENTLE_RAD);
  restart_gait();
}

int commanded_us(int joint) {
  float from_thigh_rad = GAIT_HAS_COUPLING ? gait_from_thigh_rad(joint, commands_rad) : 0;
  return gait_pulse_us(&servos[joint], commands_rad[joint] + from_thigh_rad);
}

// Returns whether the servo is there. Nobody knows where a limp one is, so it goes at its own speed.
bool approach(int joint, int wanted_us) {
  int gap_us = wanted_us - pulses_us[joint];
  pulses_us[joint] += pulses_us[joint] == LIMP_US ? gap_us : constrain(gap_us, -GENTLE_US, GENTLE_US);
  return pulses_us[joint] == wanted_us;
}

void rise() {
  bool is_up = waking_frames >= GAIT_JOINTS * WAKING_FRAMES;
  for (int joint = 0; joint < GAIT_JOINTS && joint * WAKING_FRAMES <= waking_frames; joint++) {
    commands_rad[joint] = gait_stance(joint);
    is_up &= approach(joint, commanded_us(joint));
  }
#if HAS_IMU
  is_up &= imu_state != IMU_LEARNING || waking_frames > GAIT_JOINTS * WAKING_FRAMES + IMU_PATIENCE_FRAMES;
#endif
  waking_frames++;
  if (!is_up) return;
  restart_gait();
  mode = STANDING;
}

// A knee that is driven by a rod or a belt has its own angle only while its thigh is at its centre.
void hold_chosen_joint() {
  approach(chosen_joint, jogged_us);
  int thigh = GAIT_HAS_COUPLING ? GAIT_READ_INTEGER(GAIT_THIGHS, chosen_joint) : -1;
  if (thigh >= 0) approach(thigh, servos[thigh].centre_us);
}

// Send the pulses if they are due, and then work out the next.
void keep_frames() {
  unsigned long late_us = micros() - frame_began_us - FRAME_US;
  if (long(late_us) < 0) return;
  frame_began_us += late_us > FRAME_US / 2 ? FRAME_US + late_us : FRAME_US;  // a slow sensor's time is not made up for
  send_pulses();
#if HAS_IMU
  bool had_readings = has_readings();
  follow_imu();
  if (!GAIT_IS_DRIVEN && mode == WALKING && had_readings && !has_readings()) mode = STANDING;
#endif
  if (mode == WALKING && !frames_to_walk--) mode = STANDING;
  if (mode == WAKING) rise();
  if (mode == CALIBRATING) hold_chosen_joint();
  if (mode != STANDING && mode != WALKING) return;
  move();
  for (int joint = 0; joint < GAIT_JOINTS; joint++) pulses_us[joint] = commanded_us(joint);
}
