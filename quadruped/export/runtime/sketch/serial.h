#pragma once
#include "calibration.h"

// ---- Reading commands
// A line is a word and its numbers. Anything else moves nothing.

const int MOST_NUMBERS = 4;
const float LARGEST_NUMBER = 1000;
const int8_t MOST_PLACES = 50;  // beyond which a float is 0
#ifdef SERIAL_RX_BUFFER_SIZE
const int FULL_BUFFER = SERIAL_RX_BUFFER_SIZE - 1;
#else
const int FULL_BUFFER = 63;
#endif

char line[60];
uint8_t line_length;
bool is_line_sound = true;
float numbers[MOST_NUMBERS];
int8_t number_count;  // -1 if anything else follows the word

// A decimal number that may have an exponent, as in -1.5e-3. strtod takes too much of a Nano's flash.
// Returns where it ends, or NULL if there is none.
const char *read_number(const char *text, float *number) {
  bool is_negative = *text == '-', has_point = false, has_digit = false;
  int8_t exponent = 0;
  float value = 0;
  if (is_negative || *text == '+') text++;
  for (; isdigit(*text) || (*text == '.' && !has_point); text++) {
    if (*text == '.') {
      has_point = true;
    } else {
      value = 10 * value + int8_t(*text - '0');
      exponent -= has_point;
      has_digit = true;
    }
  }
  if (text[0] == 'e' && text[1] == '-' && isdigit(text[2])) {
    int8_t places = text[2] - '0';
    text += 3;
    if (isdigit(*text)) places = 10 * places + *text++ - '0';
    exponent -= places < MOST_PLACES ? places : MOST_PLACES;
  }
  while (exponent++) value /= 10;
  *number = is_negative ? -value : value;
  return has_digit && value <= LARGEST_NUMBER ? text : NULL;
}

int read_numbers(const char *text) {
  for (int count = 0;; count++) {
    while (*text == ' ') text++;
    if (!*text) return count;
    if (count == MOST_NUMBERS) return -1;
    text = read_number(text, &numbers[count]);
    if (!text || (*text && *text != ' ')) return -1;
  }
}

void help() {
  say(PSTR("stand, walk, stop, relax"));
  if (GAIT_TAKES_COMMANDS) say(PSTR(", drive FORWARD_M_S LEFT_M_S TURN_RAD_S"));
  if (GAIT_IS_DRIVEN) say(PSTR("\r\nsit, pose RISE_M ROLL PITCH YAW, trim DEG_PER_M, tempo FACTOR, lift FACTOR, height M"));
  say_line(PSTR("\r\ncalibrate JOINT, jog US, centre, angle DEG, min, max, print"));
}

GAIT_SHARED bool is_command(const char *word_in_flash, int8_t count) { return number_count == count && !strcmp_P(line, word_in_flash); }

#define IS(word, count) is_command(PSTR(word), count)

void obey() {
  char *rest = line;
  while (*rest && *rest != ' ') rest++;
  number_count = is_line_sound ? read_numbers(rest) : -1;
  *rest = 0;
  GaitServo *servo = &servos[chosen_joint];
  if (IS("drive", 3)) drive(numbers);
  else if (IS("walk", 0)) walk();
  else if (IS("stop", 0)) stop();
  else if (IS("stand", 0)) stand();
  else if (IS("relax", 0)) relax();
#if GAIT_IS_DRIVEN
  else if (IS("pose", 4)) pose(numbers);
  else if (IS("sit", 0)) sit();
  else if (IS("trim", 1)) tune(GAIT_TRIM, numbers[0]);
  else if (IS("tempo", 1)) tune(GAIT_TEMPO, numbers[0]);
  else if (IS("lift", 1)) tune(GAIT_LIFT, numbers[0]);
  else if (IS("height", 1)) tune(GAIT_HEIGHT, numbers[0]);
#endif
  else if (IS("calibrate", 1)) calibrate(numbers[0]);
  else if (IS("jog", 1)) jog(numbers[0]);
  else if (IS("centre", 0) || IS("center", 0)) mark(&servo->centre_us);
  else if (IS("min", 0)) mark(&servo->min_us);
  else if (IS("max", 0)) mark(&servo->max_us);
  else if (IS("angle", 1)) mark_angle(numbers[0]);
  else if (IS("print", 0)) print_file();
  else if (IS("help", 0)) help();
  else refuse(PSTR("no such command: try help"));
}

void read_letter() {
  // Letters may have been lost, and two lines joined into one that nobody sent.
  if (Serial.available() >= FULL_BUFFER) {
    for (int count = 0; count < FULL_BUFFER; count++) Serial.read();
    is_line_sound = false;
    return;
  }
  int letter = Serial.read();
  if (letter == '\n' || letter == '\r') {
    line[line_length] = 0;
    if (line_length || !is_line_sound) obey();
    line_length = 0;
    is_line_sound = true;
  } else if (letter >= 0 && (line_length || letter != ' ')) {
    is_line_sound &= isprint(letter) && line_length < sizeof line - 1;
    if (is_line_sound) line[line_length++] = tolower(letter);
  }
}
