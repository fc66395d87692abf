"""pipecat with its default turn taking, on the same models. Arguments: Whisper's folder, the voice's file, the URL."""

import asyncio
import sys
from pathlib import Path

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.runner import PipelineRunner
from pipecat.pipeline.task import PipelineTask
from pipecat.processors.aggregators import llm_response_universal as aggregators
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.local.audio import LocalAudioTransport, LocalAudioTransportParams


async def main(whisper, voice, url):
    devices = LocalAudioTransport(LocalAudioTransportParams(audio_in_enabled=True, audio_out_enabled=True))
    detection = aggregators.LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    history = aggregators.LLMContextAggregatorPair(LLMContext(), user_params=detection)
    stages = [
        devices.input(),
        WhisperSTTService(device="cpu", compute_type="int8", settings=WhisperSTTService.Settings(model=whisper)),
        history.user(),
        OpenAILLMService(api_key="none", base_url=url),
        PiperTTSService(download_dir=Path(voice).parent, settings=PiperTTSService.Settings(voice=Path(voice).stem)),
        devices.output(),
        history.assistant(),
    ]
    task = PipelineTask(Pipeline(stages))
    task.add_event_handler("on_pipeline_started", lambda *_: print("Listening", flush=True))
    await PipelineRunner().run(task)


asyncio.run(main(*sys.argv[1:]))
