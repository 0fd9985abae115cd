"""Errors whose text is one sentence, fit to show to a user."""


class TrackappError(Exception):
    """The base of every error that trackapp raises on purpose."""


class InputError(TrackappError, ValueError):
    """A box, click, image or option that cannot be used."""


class SourceError(TrackappError):
    """A video, folder, camera or stream that cannot be read."""


class OutputError(TrackappError):
    """A file that cannot, or must not, be written."""


class DeviceError(TrackappError):
    """A GPU that was asked for and cannot be used."""
