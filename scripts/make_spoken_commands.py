"""Make sample_runs/spoken-commands/lists.csv anew from the references beside it.

Piper speaks each command, noise is added, Whisper decodes the sound into its five likeliest
transcripts, and a classifier gives the three likeliest intents of each. The classifier learns from
intent_training.csv, which holds none of the commands. Needs the `speech-sample` extra.
"""

from __future__ import annotations

import csv
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperConfig, PiperVoice
from scipy.signal import resample_poly
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from transformers import GenerationMixin, WhisperForConditionalGeneration, WhisperProcessor

from aaf_desktop.agents.encoder import load_encoder
from aaf_desktop.files.places import SAMPLES

FOLDER = SAMPLES / "spoken-commands"
TRAINING = Path(__file__).with_name("intent_training.csv")
VOICES = ("ljspeech", "john")
WHISPER = "openai/whisper-tiny"
SAMPLE_RATE = 16_000
SIGNAL_TO_NOISE_DB = (0, 15)
BEAMS = 10  # more than are kept, because many differ only in case and punctuation
TRANSCRIPTS = 5
INTENTS = 3
SEED = 0

Sound = NDArray[np.float64]
Ranked = list[tuple[str, float]]


def read_rows(path: Path) -> list[dict[str, str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(line for line in lines if not line.startswith("#")))


def load_voice(name: str) -> PiperVoice:
    file = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    model, config = (hf_hub_download("rhasspy/piper-voices", file + end) for end in ("", ".json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return PiperVoice(
        session=onnxruntime.InferenceSession(model, options),
        config=PiperConfig.from_dict(json.loads(Path(config).read_text(encoding="utf-8"))),
    )


def speak(voice: PiperVoice, command: str) -> Sound:
    chunks = [chunk.audio_float_array for chunk in voice.synthesize(f"{command}.")]
    return np.asarray(resample_poly(np.concatenate(chunks), SAMPLE_RATE, voice.config.sample_rate))


def with_pink_noise(speech: Sound, random: np.random.Generator) -> Sound:
    padded = np.pad(speech, SAMPLE_RATE // 4)
    spectrum = np.fft.rfft(random.standard_normal(len(padded)))
    noise = np.fft.irfft(spectrum / np.sqrt(np.arange(1, len(spectrum) + 1)), len(padded))
    loudness = speech.std() / 10 ** (random.uniform(*SIGNAL_TO_NOISE_DB) / 20)
    return np.asarray(padded + noise * loudness / noise.std())


class SpeechRecogniser:
    def __init__(self) -> None:
        self._processor = WhisperProcessor.from_pretrained(WHISPER)
        self._model = WhisperForConditionalGeneration.from_pretrained(WHISPER)
        prompt = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
        self._prompt = torch.tensor([self._processor.tokenizer.convert_tokens_to_ids(prompt)])

    def transcripts(self, sound: Sound) -> Ranked:
        """In lower case and without punctuation, each with its spellings' log-probability."""
        features = self._processor(sound, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        # Whisper's own `generate` repeats the best beam when it is asked for several.
        beams = GenerationMixin.generate(
            self._model,
            features.input_features,
            decoder_input_ids=self._prompt,
            num_beams=BEAMS,
            num_return_sequences=BEAMS,
            length_penalty=0.0,  # so that a score is the log-probability of the whole sequence
            max_length=32,
            return_dict_in_generate=True,
            output_scores=True,
        )
        spellings = self._processor.batch_decode(beams.sequences, skip_special_tokens=True)
        merged: dict[str, float] = {}
        for spelling, score in zip(spellings, beams.sequences_scores.tolist(), strict=True):
            words = " ".join(re.findall(r"\w+(?:'\w+)*", spelling.lower()))
            merged[words] = float(np.logaddexp(merged.get(words, -np.inf), score))
        return sorted(merged.items(), key=lambda pair: -pair[1])[:TRANSCRIPTS]


class IntentClassifier:
    """Logistic regression on MiniLM's vectors. The training sentences alone set its penalty."""

    def __init__(self, training: list[dict[str, str]]) -> None:
        encoder = load_encoder()
        if encoder is None:
            raise SystemExit("The sample needs the sentence model, which could not be had.")
        self._embed = encoder.embed
        penalties = {"C": [1, 10, 100, 1000]}
        self._model = GridSearchCV(
            LogisticRegression(max_iter=1000), penalties, scoring="neg_log_loss", cv=3
        ).fit([self._embed(r["sentence"]) for r in training], [r["intent"] for r in training])

    def intents(self, transcript: str) -> Ranked:
        probabilities = self._model.predict_proba([self._embed(transcript)])[0]
        likeliest = np.argsort(-probabilities)[:INTENTS]
        return [(str(self._model.classes_[i]), float(probabilities[i])) for i in likeliest]


def tree_rows(text_id: str, heard: Ranked, classifier: IntentClassifier) -> Iterator[list[str]]:
    for rank, (transcript, score) in enumerate(heard, start=1):
        yield [text_id, "speech", f"s{rank}", "", transcript, f"{score:.3f}", "log-probability"]
        for intent, probability in classifier.intents(transcript):
            yield [text_id, "intent", "", f"s{rank}", intent, f"{probability:.4g}", "probability"]


def main() -> None:
    commands, training = read_rows(FOLDER / "references.csv"), read_rows(TRAINING)
    if shared := {row["speech"] for row in commands} & {row["sentence"] for row in training}:
        raise SystemExit(f"The classifier must not learn from the commands: {sorted(shared)}")
    torch.set_num_threads(1)
    onnxruntime.set_seed(SEED)  # Piper draws its prosody at random
    random = np.random.default_rng(SEED)
    voices = [load_voice(name) for name in VOICES]
    recogniser, classifier = SpeechRecogniser(), IntentClassifier(training)
    rows = [["text_id", "layer", "id", "parent", "value", "confidence", "scale"]]
    for number, command in enumerate(commands):
        sound = with_pink_noise(speak(voices[number % len(voices)], command["speech"]), random)
        heard = recogniser.transcripts(sound)
        rows += tree_rows(command["text_id"], heard, classifier)
        print(f"{command['text_id']}  {command['speech']}  ->  {heard[0][0]}", file=sys.stderr)
    with (FOLDER / "lists.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
