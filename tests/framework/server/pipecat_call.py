"""Plays recordings through the manual's Pipecat pipeline. It runs in Pipecat's own environment.

Its arguments are the server's URL, and files of PCM at 16 kHz. In the current folder it reads
`interpreter.py`, and writes what the listener got after each recording, as 0.pcm, 1.pcm and so on.
"""

import asyncio
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

from pipecat.frames.frames import (
    EndFrame,
    InputAudioRawFrame,
    LLMFullResponseEndFrame,
)
from pipecat.pipeline.worker import PipelineWorker
from pipecat.transports.base_input import BaseInputTransport
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner

RATE, FRAME_BYTES = 16_000, 640
PARAMS = TransportParams(audio_in_enabled=True, audio_out_enabled=True)


class Microphone(BaseInputTransport):
    def __init__(self):
        super().__init__(PARAMS)
        self.ready = asyncio.Event()

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)
        self.ready.set()

    async def play(self, pcm):
        for start in range(0, len(pcm), FRAME_BYTES):
            await self.push_audio_frame(
                InputAudioRawFrame(pcm[start : start + FRAME_BYTES], RATE, 1)
            )
            await asyncio.sleep(FRAME_BYTES / 2 / RATE)


class Loudspeaker(BaseOutputTransport):
    def __init__(self):
        super().__init__(PARAMS)
        self.played, self.answered = bytearray(), asyncio.Event()

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame):
        self.played += frame.audio
        return True

    async def push_frame(self, frame, *direction):
        await super().push_frame(frame, *direction)
        if isinstance(frame, LLMFullResponseEndFrame):  # which follows its answer's audio
            self.answered.set()


async def main(url, *recordings):
    microphone, loudspeaker = Microphone(), Loudspeaker()
    transport = SimpleNamespace(input=lambda: microphone, output=lambda: loudspeaker)
    worker = PipelineWorker(runpy.run_path("interpreter.py")["interpreter"](transport, url))
    runner = WorkerRunner()
    await runner.add_workers(worker)
    running = asyncio.create_task(runner.run())
    await microphone.ready.wait()
    for number, recording in enumerate(recordings):
        await microphone.play(Path(recording).read_bytes())
        while not loudspeaker.answered.is_set():
            await microphone.play(bytes(FRAME_BYTES))
        Path(f"{number}.pcm").write_bytes(loudspeaker.played)
        loudspeaker.played.clear()
        loudspeaker.answered.clear()
    await worker.queue_frame(EndFrame())
    await running


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
