#pragma once
#include <Arduino.h>

#include "gait.h"
#include "settings.h"

const unsigned long FRAME_US = 20000;
const int LIMP_US = 0;

enum { LIMP, WAKING, STANDING, WALKING, CALIBRATING };
uint8_t mode = LIMP;
GaitServo servos[GAIT_JOINTS];  // calibration changes them
int pulses_us[GAIT_JOINTS];     // for the next frame
float commands_rad[GAIT_JOINTS];
GaitState state;
