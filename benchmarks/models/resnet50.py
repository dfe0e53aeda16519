"""ResNet-50 with its real weights, on one image of noise."""

import torch
from transformers import AutoModelForImageClassification


def get_model():
    return AutoModelForImageClassification.from_pretrained("microsoft/resnet-50")


def get_inputs():
    return {"pixel_values": torch.randn(1, 3, 224, 224), "labels": torch.tensor([7])}
