"""whisper-tiny with its real weights, on 30 seconds of noise."""

import torch
from transformers import WhisperForConditionalGeneration


def get_model():
    return WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")


def get_inputs():
    return {"input_features": torch.randn(1, 80, 3000) / 2, "labels": torch.randint(50000, (1, 16))}
