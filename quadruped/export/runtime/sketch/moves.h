#pragma once
#include "talk.h"

// ---- Commands that move it

bool is_sitting;

bool wake() {
  bool is_ready = mode != LIMP || start_servos();
  if (!is_ready) refuse(PSTR("the servos' board does not answer"));
  return is_ready;
}

bool is_up() {
  if (mode != STANDING && mode != WALKING) refuse(PSTR("stand first"));
  return mode == STANDING || mode == WALKING;
}

void clear_pose() {
  is_sitting = false;
#if GAIT_IS_DRIVEN
  memset(state.posture.asked, 0, sizeof state.posture.asked);
#endif
}

void stop() {
  if (mode == WALKING) mode = STANDING;
}

void stand() {
  stop();
  clear_pose();
  told_mode = UNTOLD;  // so that it always answers
  if ((mode != LIMP && mode != CALIBRATING) || !wake()) return;
  waking_frames = 0;
  mode = WAKING;
}

void relax() {
  for (int joint = 0; joint < GAIT_JOINTS; joint++) pulses_us[joint] = LIMP_US;
  mode = LIMP;
}

void walk() {
  if (!is_up()) return;
  if (is_sitting) clear_pose();
#if GAIT_TAKES_COMMANDS
  gait_drive(&state, GAIT_FORWARD_M_S, 0, 0);
#endif
  frames_to_walk = PATIENCE_FRAMES;
  mode = WALKING;
}

void drive(const float *velocity) {
  if (velocity[0] == 0 && velocity[1] == 0 && velocity[2] == 0) return stop();
  if (!GAIT_TAKES_COMMANDS) return refuse(PSTR("this gait only goes straight: send walk"));
  if (!GAIT_IS_DRIVEN && !has_readings()) return refuse(PSTR("with no readings this gait only goes straight: send walk"));
  walk();
  if (mode == WALKING) memcpy(state.command, velocity, sizeof state.command);
}

#if GAIT_IS_DRIVEN
void pose(const float *numbers) {
  if (!is_up()) return;
  is_sitting = false;
  memcpy(state.posture.asked, numbers, sizeof state.posture.asked);
}

void sit() {
  if (!is_up()) return;
  stop();
  clear_pose();
  state.posture.asked[0] = -GAIT_POSE_DOWN_M - state.tuning[GAIT_HEIGHT];
  is_sitting = true;
}
#endif
