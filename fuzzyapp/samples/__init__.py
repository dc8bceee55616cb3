"""Data to try: real tables that ship with the app, and seeded generators with known classes."""

from fuzzyapp.samples.bundled import SAMPLES, Sample
from fuzzyapp.samples.generators import GENERATORS, Generator, generate

__all__ = ["GENERATORS", "SAMPLES", "Generator", "Sample", "generate"]
