"""The network, and the stages through which one image goes."""

import math

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from ..backbone import FieldNorm, Fields, ResNet
from ..backbone._layers import unconstrain
from ..backbone._layout import check_size
from ..groups import Group, dihedral
from ..heads import AnchorHead, AxisMaps, CenterMaps, RingHead, TurnHead, WideHead
from ..runs._threads import one_blas_thread
from ._config import BaseConfig, Config, LocalConfig
from ._crops import Pyramid, pyramid
from ._duplicates import merge_axes, merge_centers
from ._found import Found
from ._grouping import group
from ._polish import polish
from ._refine import AxisRefiner, CenterRefiner, refine_axes, refine_centers
from ._stages import PROPOSALS_ONLY, Stages
from ._suppress import suppress
from ._trim import trim

Images = Float[Tensor, "batch 3 h w"]


class Detector(nn.Module):
    """Finds mirror axes and rotation centres. It is exactly equivariant to D4.

    It takes images of (batch, 3, h, w), with values from 0 to 1 and an even height and width,
    and pads them for itself. :func:`symlearn.detect` brings any image into that form.

    Args:
        config: the shape of the network.

    Attributes:
        stages: the settings of :meth:`find`, which are saved with the weights.
    """

    def __init__(self, config: BaseConfig):
        super().__init__()
        self.config = config
        self.stages = Stages() if config.second_look else PROPOSALS_ONLY
        symmetry = dihedral(config.n)
        # From the image to regular fields.
        self.backbone = ResNet(symmetry, config.fields, config.blocks, config.shrink)
        # The proposal heads: from those fields to an axis and a centre at every cell.
        self.axis_head: WideHead | AnchorHead
        self.center_head: RingHead | TurnHead
        self.axis_head, self.center_head = _heads(symmetry, config)
        # The refinement networks: from the crop around one candidate to a better one.
        if config.second_look:
            self.axis_refiner = AxisRefiner(config.size, config.refiner_width, config.fitted_crops)
            self.center_refiner = CenterRefiner(config.size)
        if not config.steerable:
            unconstrain(self)

    @property
    def exported(self) -> bool:
        """Whether an export has replaced its layers by plain ones."""
        return not any(isinstance(module, FieldNorm) for module in self.backbone.modules())

    def features(self, images: Images) -> Fields:
        """The backbone's regular fields, which move with the images.

        Args:
            images: they are shrunk, and padded equally all round.
        """
        check_size(images, 2)
        height, width = images.shape[-2:]
        zoom, multiple = self.config.zoom, max(self.backbone.multiple, 8)
        rows = multiple * math.ceil(height / zoom / multiple)
        columns = multiple * math.ceil(width / zoom / multiple)
        above = round((rows * zoom - height) / 2)
        beside = round((columns * zoom - width) / 2)
        padded = F.pad(standardize(images), (beside, beside, above, above), mode="replicate")
        small = F.interpolate(padded, (rows, columns), mode="bilinear", antialias=True)
        return self.backbone(small).to(images.dtype)

    def forward(self, images: Images) -> tuple[AxisMaps, CenterMaps]:
        """The proposal network: what every cell predicts.

        Args:
            images: colours from 0 to 1, with an even height and width.
        """
        fields = self.features(images)
        if isinstance(self.axis_head, WideHead):
            axis_maps = self.axis_head(fields, all_ways=self.stages.all_ways)
        else:
            axis_maps = self.axis_head(fields)
        return axis_maps, self.center_head(fields)

    @torch.no_grad()
    def find(self, picture: Float[Tensor, "3 h w"], pixel: float = 1) -> Found:
        """The ``axes`` and ``centers`` of one image, in pixels from its centre.

        Args:
            picture: its colours, from 0 to 1.
            pixel: if it has been resized, the side of one of the original's pixels in its own.
        """
        stages = self.stages
        _, height, width = picture.shape
        levels = pyramid(standardize(picture[None]))[0]
        proposals, found = self._candidates(picture, levels)

        # The remaining stages take many small steps, which are fastest on the CPU.
        levels = levels.cpu()
        with one_blas_thread():
            if stages.polish:
                found = trim(polish(found, levels).inside(height, width), levels)
            if stages.group:
                found = group(found, proposals, levels.float(), pixel, stages)
        return suppress(found.inside(height, width), stages).to(picture.device)

    def _candidates(self, image: Tensor, levels: Pyramid) -> tuple[Found, Found]:
        """The proposals, and what refinement makes of them, both on the CPU."""
        stages = self.stages
        axis_maps, center_maps = self(image[None])
        axes = merge_axes(axis_maps.decode(0, stages.axis_proposals))
        centers = merge_centers(center_maps.decode(0, stages.center_proposals))
        proposals = Found(axes, centers)
        if stages.refine and self.config.second_look:
            axes = refine_axes(self.axis_refiner, levels, axes, stages)
            centers = refine_centers(self.center_refiner, levels, centers, center_maps, stages)
        return proposals.to("cpu"), Found(axes, centers).to("cpu")


def _heads(
    group: Group, config: BaseConfig
) -> tuple[WideHead, RingHead] | tuple[AnchorHead, TurnHead]:
    """The reflection head and the rotation head that a configuration asks for."""
    fields = config.fields[0]
    cell = config.zoom * ResNet.stride
    if isinstance(config, Config):
        wide_head = WideHead(
            group,
            fields,
            cell,
            config.distances,
            config.anchors,
            config.reader_width,
            config.oriented,
            config.matched,
        )
        ring_head = RingHead(
            group, fields, cell, config.rings, step=config.ring_step, matched=config.matched
        )
        return wide_head, ring_head
    assert isinstance(config, LocalConfig)
    radii, width, deformable = config.radii, config.head_fields, config.deformable
    anchor_head = AnchorHead(
        group, fields, cell, radii, width, config.expand, deformable, config.dropout
    )
    return anchor_head, TurnHead(group, fields, cell, radii, 8 * width, deformable)


def standardize(images: Images) -> Images:
    """Take out each image's mean colour and, unless it is nearly blank, its contrast."""
    centered = images - images.mean(dim=(2, 3), keepdim=True)
    contrast = centered.square().mean(dim=(1, 2, 3), keepdim=True).sqrt()
    brightest = images.amax(dim=(1, 2, 3), keepdim=True)
    return centered / (contrast + 0.04 * brightest + 1e-12)
