import torch
from torch import nn

SIZES = {"batch_size": 256}
CALLS = [
    ([], [(8, 1024), lambda: torch.randint(0, 1024, (8,))]),
    ([], [(5, 7), lambda: torch.tensor([0, -100, 6, 3, -100])]),
]


class RightLogSumExp(nn.Module):
    """Each row's log-sum-exp less its label's logit, both taken from the row's maximum."""

    def losses(self, logits, labels):
        shifted = logits - logits.amax(1, keepdim=True)
        return shifted.exp().sum(1).log() - shifted.gather(1, labels[:, None])[:, 0]

    def forward(self, predictions, targets):
        if predictions.dim() != 2 or targets.dim() != 1:
            raise ValueError("expected a matrix of logits and a vector of labels")
        kept = targets != -100
        return self.losses(predictions[kept], targets[kept]).sum() / kept.sum()


class WrongCountsIgnoredRows(RightLogSumExp):
    """Skips the ignored label, but divides by the whole batch."""

    def forward(self, predictions, targets):
        kept = targets >= 0
        return self.losses(predictions[kept], targets[kept]).sum() / len(targets)


class WrongClampedLabel(RightLogSumExp):
    """Clamps labels into range, so the ignored label counts as class 0."""

    def forward(self, predictions, targets):
        return super().forward(predictions, targets.clamp(0, predictions.shape[1] - 1))


class WrongLogOfSoftmax(RightLogSumExp):
    """Takes the log of a guarded probability, which caps the loss at about 21."""

    def losses(self, logits, labels):
        return -torch.log(logits.softmax(1).gather(1, labels[:, None])[:, 0] + 1e-9)
