"""What a native library might do in a child process."""

import os
import time

import numpy as np


def crash(progress):
    os._exit(3)


def spin(progress):
    progress(0, "spinning")
    while True:
        pass


def swell(progress):
    held = np.ones(2**25)
    time.sleep(20)
    return len(held)


def chatter(progress):
    os.write(1, b"loading...\n")
    return np.arange(10**6)
