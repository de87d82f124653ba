#pragma once
#include "moves.h"

// ---- Calibration and tuning. Each answers with its line of the servo file.

const int LONGEST_JOG_US = 200;
const int LEAST_ROOM_US = 10;  // between the centre and an end

GAIT_SHARED void say_field(const char *name_in_flash, float value, uint8_t decimals) {
  say(name_in_flash);
  say(PSTR(" = "));
  say_number(value, decimals);
}

GAIT_SHARED void say_whole(const char *name_in_flash, int value) { say_field(name_in_flash, value, 0); }

void print_joint(int joint) {
  const GaitServo *servo = &servos[joint];
  say(nth_text(JOINT_LINES, joint));
  say_whole(PSTR("direction"), servo->direction);
  if (servo->pin >= 0) say_whole(PSTR(", pin"), servo->pin);
  if (servo->channel >= 0) say_whole(PSTR(", channel"), servo->channel);
  say_whole(PSTR(", centre_us"), servo->centre_us);
  say_field(PSTR(", centre_deg"), servo->centre_deg, 2);
  say_field(PSTR(", us_per_deg"), servo->us_per_deg, 2);
  say_whole(PSTR(", min_us"), servo->min_us);
  say_whole(PSTR(", max_us"), servo->max_us);
  float thigh_share = GAIT_HAS_COUPLING ? GAIT_READ(GAIT_THIGH_SHARES, joint) : 0;
  if (thigh_share != 0) say_field(PSTR(", thigh_share"), thigh_share, 3);
  say(PSTR(" }  # joint "));
  say_number(joint, 0);
  end_line();
}

#if GAIT_IS_DRIVEN
void print_tuning(int tuning) {
  say_field(nth_text(PSTR("trim_deg_per_m\0tempo_factor\0lift_factor\0height_m"), tuning), state.tuning[tuning], 3);
  end_line();
}

void tune(int tuning, float value) {
  float least = GAIT_READ(GAIT_LEAST_TUNING, tuning), most = GAIT_READ(GAIT_MOST_TUNING, tuning);
  if (value >= least && value <= most) {
    state.tuning[tuning] = value;
    return print_tuning(tuning);
  }
  say(PSTR("error: give "));
  say_number(least, 3);
  say(PSTR(" to "));
  say_number(most, 3);
  end_line();
}
#endif

void print_file() {
  say(FILE_LINES);
#if GAIT_IS_DRIVEN
  for (int tuning = 0; tuning < GAIT_TUNINGS; tuning++) print_tuning(tuning);
#endif
  for (int joint = 0; joint < GAIT_JOINTS; joint++) print_joint(joint);
}

// The other servos stay as they are, limp or holding. A knee that a thigh's jog could force goes limp.
void calibrate(float number) {
  int joint = number;
  if (joint < 0 || joint >= GAIT_JOINTS || joint != number) return refuse(PSTR("no such joint: try print"));
  if (mode == WALKING) return refuse(PSTR("stop first"));
  if (!wake()) return;
  for (int knee = 0; GAIT_HAS_COUPLING && knee < GAIT_JOINTS; knee++) {
    if (GAIT_READ_INTEGER(GAIT_THIGHS, knee) == joint) pulses_us[knee] = LIMP_US;
  }
  chosen_joint = joint;
  jogged_us = servos[joint].centre_us;
  mode = CALIBRATING;
  print_joint(joint);
}

bool is_calibrating() {
  if (mode != CALIBRATING) refuse(PSTR("calibrate a joint first"));
  return mode == CALIBRATING;
}

void jog(int change_us) {
  if (!is_calibrating()) return;
  if (abs(change_us) > LONGEST_JOG_US) return refuse(PSTR("jog by 200 at most"));
  jogged_us = constrain(jogged_us + change_us, servos[chosen_joint].min_us, servos[chosen_joint].max_us);
  say_number(jogged_us, 0);
  say_line(PSTR(" us"));
}

// Take the present pulse as one of the chosen servo's three.
void mark(int *pulse_us) {
  if (!is_calibrating()) return;
  const GaitServo *servo = &servos[chosen_joint];
  int before_us = *pulse_us;
  *pulse_us = jogged_us;
  if (servo->centre_us - servo->min_us < LEAST_ROOM_US || servo->max_us - servo->centre_us < LEAST_ROOM_US) {
    *pulse_us = before_us;
    return refuse(PSTR("the centre must lie between min and max"));
  }
  print_joint(chosen_joint);
}

// The joint is now so far from its centre, which gives the servo's direction and scale.
void mark_angle(float angle_deg) {
  if (!is_calibrating()) return;
  GaitServo *servo = &servos[chosen_joint];
  float us_per_deg = (jogged_us - servo->centre_us) / angle_deg;
  if (!(fabs(us_per_deg) >= 1 && fabs(us_per_deg) <= 50)) return refuse(PSTR("jog to that angle from the centre first"));
  servo->direction = us_per_deg > 0 ? 1 : -1;
  servo->us_per_deg = fabs(us_per_deg);
  print_joint(chosen_joint);
}
