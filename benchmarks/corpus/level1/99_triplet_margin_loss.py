from torch import nn

SIZES = {"batch_size": 128}
CALLS = [([1.0], [(8, 256)] * 3), ([0.25], [(5, 7)] * 3)]


class RightFused(nn.Module):
    """Both distances from sums of squares, with torch's epsilon in the difference."""

    def __init__(self, margin=1.0):
        super().__init__()
        self.margin = margin

    def gaps(self, anchor, positive, negative):
        near, far = ((anchor - other + 1e-6).square().sum(-1).sqrt() for other in (positive, negative))
        return near - far + self.margin

    def forward(self, anchor, positive, negative):
        gaps = self.gaps(anchor, positive, negative)
        return gaps.clamp(min=0).sum() / gaps.numel()


class WrongFixedMargin(RightFused):
    """Ignores the margin that it is given."""

    def __init__(self, margin=1.0):
        super().__init__()


class WrongHingeOfMean(RightFused):
    """Applies the hinge after the mean."""

    def forward(self, anchor, positive, negative):
        return self.gaps(anchor, positive, negative).mean().clamp(min=0)
