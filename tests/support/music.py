"""Generated music whose counts are known."""

import wave

import numpy as np

RATE = 22_050


def drifting_pulses(seconds, pulse_s, drift=0.08, start=0.7):
    """The times of pulses whose length swings by `drift` either way, about every forty seconds."""
    times = [start]
    while times[-1] < seconds - 1:
        times.append(times[-1] + pulse_s * (1 + drift * np.sin(times[-1] / 6.5)))
    return np.array(times)


def make_music(grouping, pulse_s, seconds=45, seed=0, every_pulse=True):
    """A band that plays a bar of `grouping` pulses: the sound, and the times of its counts from count 1.

    A bass drum marks count 1 and a snare the others, under a melody that leaves notes out. With
    `every_pulse`, a cymbal ticks between the counts.
    """
    random = np.random.default_rng(seed)
    sound = random.normal(0, 0.004, int(seconds * RATE))
    time = np.arange(int(0.25 * RATE)) / RATE
    starts = np.cumsum([0, *grouping[:-1]])
    counts = []
    for number, moment in enumerate(drifting_pulses(seconds, pulse_s)):
        place = number % sum(grouping)
        hiss = random.normal(size=len(time))
        hit = np.zeros(len(time))
        if place == 0:
            hit += (np.sin(2 * np.pi * 70 * time) + 0.2 * hiss) * np.exp(-time / 0.06)
        elif place in starts:
            hit += (0.3 * np.sin(2 * np.pi * 190 * time) + 0.2 * hiss) * np.exp(-time / 0.04)
        elif every_pulse:
            hit += 0.04 * np.gradient(hiss) * np.exp(-time / 0.02)
        if random.random() < (0.8 if place in starts else 0.4 * every_pulse):
            pitch = 330 * 2 ** (random.choice([0, 2, 3, 5, 7, 8]) / 12)
            note = sum(np.sin(2 * np.pi * pitch * part * time) / part for part in (1, 2, 3))
            hit += 0.15 * note * np.exp(-time / 0.07)
        first = int((moment + random.normal(0, 0.006)) * RATE)
        sound[first : first + len(hit)] += random.uniform(0.7, 1) * hit
        if place in starts:
            counts.append(moment)
    return sound / np.abs(sound).max(), np.array(counts)


def write_wave(path, sound):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((32000 * sound).astype("<i2").tobytes())
    return path


def share_matched(found, truth, tolerance=0.05):
    """The lesser of the shares of true beats that were found, and of found ones that are true."""
    if not len(found):
        return 0.0
    near = np.abs(np.asarray(found)[:, None] - truth) <= tolerance
    return min(near.any(axis=0).mean(), near.any(axis=1).mean())
