"""The loudness of a file's sound, for the timeline."""

from pathlib import Path

import numpy as np

from mocapsum_app.session.overlays import Waveform
from mocapsum_core.readers.sound import read_whole_sound
from mocapsum_core.util.progress import Progress

SAMPLE_RATE = 16_000
PEAK_RATE = 250
SAMPLES_A_PEAK = SAMPLE_RATE // PEAK_RATE


def read_waveform(path: str, seconds: float, progress: Progress) -> Waveform:
    """Of a file of about `seconds`. The sound is reduced as it arrives, so it is never all in memory."""
    pending = np.zeros(0, np.float32)
    peaks = [pending]
    samples_read = 0
    for piece in read_whole_sound(Path(path), SAMPLE_RATE):
        pending = np.concatenate([pending, np.nan_to_num(piece)])
        whole = len(pending) // SAMPLES_A_PEAK * SAMPLES_A_PEAK
        peaks.append(np.abs(pending[:whole]).reshape(-1, SAMPLES_A_PEAK).max(axis=1))
        pending = pending[whole:]
        samples_read += len(piece)
        progress(min(samples_read / SAMPLE_RATE / max(seconds, 1), 1), "")
    loudness = np.concatenate(peaks)
    return Waveform(path, PEAK_RATE, loudness / (loudness.max(initial=0) or 1))
