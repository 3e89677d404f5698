"""Dialogs. They are opened without blocking the event loop."""
