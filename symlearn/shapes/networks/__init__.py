"""PointNet and PointNet++, and the three detectors: Ji and Liu's, PRS-Net and SymmetryNet."""

from .ji_liu import JiLiu, JiLiuConfig, balanced_loss, fit_planes, on_planes
from .layers import mlp
from .pointnet import PointNet, TNet
from .pointnet2 import PointNet2, farthest_points, interpolate, neighbours
from .proposals import mark_points, propose, validated
from .prs_loss import ClosestPoints, prs_losses, reflect, regularizer, rotate_by, symmetry_distance
from .prs_net import PRSConfig, PRSNet
from .symmetrynet import SymmetryNet, SymmetryNetConfig, WeightedPooling
from .vectors import VectorLayer
from .weights import build, load_network, save_network
