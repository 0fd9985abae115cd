"""Errors whose text is one sentence, fit to show to a user."""


class TrackappError(Exception):
    """The base of every error that trackapp raises on purpose."""


class InputError(TrackappError, ValueError):
    """A box, click, image or option that cannot be used."""


class SourceError(TrackappError):
    """A video, folder, camera or stream that cannot be read."""


class OutputError(TrackappError):
    """A file that cannot, or must not, be written."""


class ProjectError(TrackappError):
    """A project file that cannot be used."""


class MissingVideoError(ProjectError):
    """A project's video has moved, or is not the one that it was made from."""


class DeviceError(TrackappError):
    """A GPU that was asked for and cannot be used."""


class WeightsError(TrackappError):
    """The best quality's weights are missing or damaged, or cannot be downloaded."""
