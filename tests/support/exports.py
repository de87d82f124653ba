"""A run's C and Python exports, ready to be called."""

import ctypes
import runpy
import subprocess
from pathlib import Path

import numpy as np
from helpers import need, saved

HARNESS = """
#include "gait.h"
static GaitState state;
static const char *names[] = GAIT_JOINT_NAMES;
const char *name(int joint) { return names[joint]; }
void reset(void) { gait_reset(&state); }
void policy(const float *in, float *out) { gait_policy(&state, in, out); }
void step(const float *in, float *out) { gait_step(&state, in, out); }
void open_loop(const float *in, float *out) { (void)in; gait_open_loop_step(&state, out); }
void couple(const float *in, float *out) { memcpy(out, in, 8 * sizeof *in); gait_couple(out); }
void uncouple(const float *in, float *out) { memcpy(out, in, 8 * sizeof *in); gait_uncouple(out); }
void servo(const float *in, float *out) {
    GaitServo first = gait_servo(0);
    out[0] = gait_pulse_us(&first, in[0]);
    out[1] = gait_to_servo(0, in[0]);
    out[2] = gait_from_servo(0, out[1]);
}
#ifdef GAIT_POSE_UP_M
void pose(const float *in, float *out) { (void)out; gait_pose(&state, in[0], in[1], in[2], in[3]); }
void tune(const float *in, float *out) {
    (void)out;
    gait_trim(&state, in[0]);
    gait_tempo(&state, in[1]);
    gait_lift(&state, in[2]);
    gait_height(&state, in[3]);
}
#endif
#ifdef GAIT_FORWARD_M_S
void drive(const float *in, float *out) { (void)out; gait_drive(&state, in[0], in[1], in[2]); }
#endif
"""


class Compiled:
    def __init__(self, folder):
        library = Path(folder, "gait.so").resolve()
        strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
        subprocess.run([need("gcc"), *strict, saved(HARNESS, f"{folder}/harness.c"), "-o", library, "-lm"], check=True)
        self.library = ctypes.CDLL(library)
        self.library.name.restype = ctypes.c_char_p
        self.reset = self.library.reset

    def __call__(self, values, function="policy"):
        values, out = np.array(values, np.float32), np.zeros(8, np.float32)
        getattr(self.library, function)(values.ctypes, out.ctypes)
        return out


def exported(cli, run):
    cli("export", run, "--format", "c", "--out", "sketch")
    cli("export", run, "--format", "python", "--out", "gait.py")
    return Compiled("sketch"), runpy.run_path("gait.py")
