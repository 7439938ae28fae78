"""The loudness of a file's sound, for the timeline. Importing this loads QtMultimedia."""

import numpy as np
from PySide6.QtCore import QCoreApplication, QEventLoop, QTimer, QUrl
from PySide6.QtMultimedia import QAudioDecoder, QAudioFormat
from shiboken6 import delete

from mocapsum_app.session.overlays import Waveform
from mocapsum_app.views.media.threads import free_of_the_interpreter
from mocapsum_core.errors import MocapError
from mocapsum_core.util.progress import Progress

SAMPLE_RATE = 16_000
PEAK_RATE = 250
PEAK_BYTES = 2 * SAMPLE_RATE // PEAK_RATE
TURN_MS = 100


def read_waveform(path: str, progress: Progress) -> Waveform:
    """For a worker thread. The sound is reduced as it arrives, so it is never all in memory."""
    wanted = QAudioFormat()
    wanted.setSampleRate(SAMPLE_RATE)
    wanted.setChannelConfig(QAudioFormat.ChannelConfig.ChannelConfigMono)
    wanted.setSampleFormat(QAudioFormat.SampleFormat.Int16)
    loop = QEventLoop()
    turn = QTimer(interval=TURN_MS)
    decoder = QAudioDecoder()
    pending = bytearray()
    peaks = [np.zeros(0, np.float32)]
    starts: list[float] = []

    def collect() -> None:
        buffer = decoder.read()
        if buffer.isValid():
            if not starts:
                starts.append(max(buffer.startTime(), 0) / 1e6)
            pending.extend(buffer.constData())

    free_of_the_interpreter(decoder)
    decoder.setAudioFormat(wanted)
    decoder.setSource(QUrl.fromLocalFile(path))
    decoder.bufferReady.connect(collect)
    decoder.finished.connect(loop.quit)
    turn.timeout.connect(loop.quit)
    turn.start()
    decoder.start()
    try:
        while decoder.isDecoding() and not decoder.errorString():
            loop.exec()
            whole = len(pending) // PEAK_BYTES * PEAK_BYTES
            samples = np.frombuffer(pending[:whole], np.int16).reshape(-1, PEAK_BYTES // 2)
            peaks.append(np.abs(samples.astype(np.float32)).max(1))
            del pending[:whole]
            progress(max(decoder.position(), 0) / max(decoder.duration(), 1), "")
        if not starts:
            text = QCoreApplication.translate("Media", "The sound could not be read for a waveform ({0}).")
            raise MocapError(text.format(decoder.errorString()))
    finally:
        # These belong to this thread, so they must not outlive it in a cycle of references.
        turn.stop()
        decoder.stop()
        for each in (decoder, turn, loop):
            delete(each)
    loudness = np.concatenate([np.zeros(round(starts[0] * PEAK_RATE), np.float32), *peaks])
    return Waveform(path, PEAK_RATE, loudness / loudness.max(initial=1))
