import gc

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QDialog

from strive_desktop.ui import theme
from tests.mailboxes import NEWS, OWN_ADDRESS, REQUEST, build_message, import_messages
from tests.ui.driver import WindowDriver

LEE = "Lee Park <lee@work.example>"
SIGN_REQUEST = "Please sign page 4 and return it to me."
DESK_REQUEST = "Can you let us know which desk you want?"


def pytest_itemcollected(item):
    # The offscreen platform logs a warning for each window manager request.
    item.add_marker(pytest.mark.qt_log_ignore("This plugin does not support"))


@pytest.fixture(scope="session", autouse=True)
def _configure_application(qapp):
    theme.configure_application()


@pytest.fixture(autouse=True)
def _restrict_gc_to_main_thread():
    gc.disable()
    yield
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()


@pytest.fixture(autouse=True)
def opened_urls(monkeypatch):
    """Record the URLs that would be opened in other programs."""
    urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: urls.append(url) or True)
    return urls


@pytest.fixture
def open_window(qtbot, library):
    """Yield a function that imports its arguments, opens the window and returns a driver."""
    drivers = []

    def open_library(*raw_messages):
        if raw_messages:
            import_messages(library, *raw_messages)
        drivers.append(WindowDriver(qtbot, library.directory))
        return drivers[-1]

    yield open_library
    open_dialog_titles = [
        widget.windowTitle() for widget in QApplication.topLevelWidgets() if _is_open_dialog(widget)
    ]
    for driver in drivers:
        driver.close()
    assert not open_dialog_titles


@pytest.fixture
def driver(open_window):
    """A window with three requests (newest first), one non-request and one sent request."""
    driver = open_window(
        build_message("contract", f"Thanks for the draft. {REQUEST}", day=2),
        build_message("form", SIGN_REQUEST, sender=LEE, day=1),
        build_message("desk", DESK_REQUEST, sender="Office <office@work.example>", day=0.5),
        build_message("roof", NEWS),
        build_message(
            "quote", "Could you send me a quote?", sender=OWN_ADDRESS, to=LEE, X_Gmail_Labels="Sent"
        ),
    )
    driver.trigger_action("order:date")
    return driver


def _is_open_dialog(widget):
    return isinstance(widget, QDialog) and widget.isVisible()
