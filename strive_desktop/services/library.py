"""Opening a library. Front ends hold a `Library` only to pass it to services."""

from strive_desktop.storage.database import DamagedLibraryError, Library, get_default_directory

__all__ = ["DamagedLibraryError", "Library", "get_default_directory"]
