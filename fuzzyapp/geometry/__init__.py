"""How rows compare. Column kinds end here: the methods see only arrays."""

from fuzzyapp.geometry.space import Geometry, Space, build_space

__all__ = ["Geometry", "Space", "build_space"]
