"""A private PulseAudio whose two virtual devices are a process's default microphone and speaker."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from tests.support.system import wait_until

RATE = 16_000
_RAW = ["--raw", "--format=float32le", f"--rate={RATE}", "--channels=1"]
_BLOCK = RATE // 100
_AUDIBLE = 0.02


class Recording:
    """What a device carries, on the clock of `time.monotonic`."""

    def __init__(self, process):
        self._bytes = bytearray()
        self._began = float("inf")
        threading.Thread(target=self._read, args=(process.stdout,), daemon=True).start()

    def _read(self, pipe):
        while chunk := os.read(pipe.fileno(), 1 << 16):
            self._bytes += chunk
            # A chunk can only come late, so the earliest estimate is the best.
            self._began = min(self._began, time.monotonic() - len(self._bytes) / 4 / RATE)

    def since(self, moment):
        wait_until(lambda: self._bytes)
        start = 4 * max(int((moment - self._began) * RATE), 0)
        return np.frombuffer(bytes(self._bytes[start : len(self._bytes) // 4 * 4]), np.float32)

    def sounds(self, since):
        """The moments of the 10 ms blocks that hold sound."""
        samples = self.since(since)
        peaks = np.abs(samples[: len(samples) // _BLOCK * _BLOCK]).reshape(-1, _BLOCK).max(axis=1, initial=0)
        return list(max(since, self._began) + np.flatnonzero(peaks > _AUDIBLE) / 100)

    def wait_for_sound(self, since, seconds=60):
        return wait_until(lambda: self.sounds(since), seconds)[0]

    def wait_for_silence(self, seconds, patience=90):
        wait_until(lambda: not self.sounds(time.monotonic() - seconds), patience)


class Rig:
    def __init__(self, folder, stack):
        self._stack = stack
        (alsa := Path(folder, "asound.conf")).write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        self.environment = {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_COOKIE": f"{folder}/cookie",
            "ALSA_CONFIG_PATH": str(alsa),
        }
        own = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), folder)
        no_bus = dict.fromkeys(("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"), "disabled:")
        # Without norewinds a stream's first callback comes two seconds late.
        modules = [f"module-native-protocol-unix socket={folder}/socket auth-anonymous=1"] + [
            f"module-null-sink sink_name={name} rate=48000 channels=1 norewinds=1" for name in ("speaker", "room")
        ]
        options = "-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm=yes --realtime=no"
        command = ["pulseaudio", *options.split(), *(f"--load={module}" for module in modules)]
        self.server = self._start(command, own | no_bus, stderr=subprocess.DEVNULL)
        wait_until(lambda: "room" in self._control("list", "short", "sinks"))
        self._control("set-default-sink", "speaker")
        self._control("set-default-source", "room.monitor")
        self.speaker, self.microphone = map(self._record, ("speaker", "room"))

    @property
    def streams(self):
        """How many are open, other than the rig's two recordings."""
        lines = [self._control("list", "short", kind).splitlines() for kind in ("sink-inputs", "source-outputs")]
        return sum(map(len, lines)) - 2

    def add_echo(self, decibels=-12):
        known = self._control("list", "short", "sink-inputs").splitlines()
        self._control(
            "load-module", "module-loopback", "source=speaker.monitor", "sink=room", "latency_msec=30", "adjust_time=0"
        )
        (loop,) = {line.split()[0] for line in self._control("list", "short", "sink-inputs").splitlines()} - {
            line.split()[0] for line in known
        }
        self._control("set-sink-input-volume", loop, f"{10 ** (decibels / 20):.3f}")

    def say(self, *sounds):
        """Into the microphone. A number is that many seconds of silence. Returns when it began, once it has ended."""
        parts = [np.zeros(int(sound * RATE)) if np.isscalar(sound) else sound for sound in sounds]
        began = time.monotonic()
        self._run(
            ["pacat", "--device=room", "--latency-msec=30", *_RAW], input=np.concatenate(parts).astype("f4").tobytes()
        )
        return began

    def _record(self, sink):
        return Recording(
            self._start(["parec", f"--device={sink}.monitor", "--latency-msec=10", *_RAW], stdout=subprocess.PIPE)
        )

    def _control(self, *arguments):
        return self._run(["pactl", *arguments], text=True).stdout

    def _run(self, command, **options):
        return subprocess.run(command, env=os.environ | self.environment, capture_output=True, **options)

    def _start(self, command, environment=None, **options):
        process = subprocess.Popen(command, env=os.environ | self.environment | (environment or {}), **options)
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process


@contextmanager
def audio_rig():
    with ExitStack() as stack:
        yield Rig(stack.enter_context(tempfile.TemporaryDirectory()), stack)
