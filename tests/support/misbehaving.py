"""What a native library might do in a child process."""

import os

import numpy as np


def crash(progress):
    os._exit(3)


def spin(progress):
    progress(0, "spinning")
    while True:
        pass


def chatter(progress):
    os.write(1, b"loading...\n")
    return np.arange(10**6)
