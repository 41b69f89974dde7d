"""The course's exercises: ``check`` your function, or ask for its ``hint`` or ``solution``."""

from . import detection, groups, layers, matching, practice
from .marking import EXERCISES, check, hint, solution
