"""The sizes that SAM's graphs were exported with."""

CROP_SIZE = 384  # a multiple of 32
POINTER_SPAN = 16  # frames; a pointer's age is given as a share of this
MARKED_AGE = 0  # the age of the marked frame's memory, however long ago that was
