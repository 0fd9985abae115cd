"""Rules for everything that trackapp writes: never over an input, and never at the cost of an earlier output."""

from .names import explained, whole_file
from .transaction import Outputs, Wanted

__all__ = ["Outputs", "Wanted", "explained", "whole_file"]
