"""Allows one window per library. A second process sends its paths to the first, and exits."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QDeadlineTimer, QLockFile, QObject, QThread, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from strive_desktop.errors import StriveError

_TIMEOUT_MS = 10_000


class SingleInstanceGuard(QObject):
    activation_requested = Signal(list)

    def __init__(self, library_directory: Path) -> None:
        super().__init__()
        self._library_directory = library_directory
        self._server_name = (
            f"strive-{hashlib.sha256(os.fsencode(library_directory.resolve())).hexdigest()[:16]}"
        )
        self._lock = QLockFile(str(library_directory / "window.lock"))
        self._lock.setStaleLockTime(0)  # the lock is stale only if its process has exited
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._accept_connections)

    def try_acquire(self, paths: Sequence[Path]) -> bool:
        """Acquire the library's lock, or send `paths` to its holder and return False."""
        deadline = QDeadlineTimer(_TIMEOUT_MS)
        while (
            not self._lock.tryLock(0) and self._lock.error() == QLockFile.LockError.LockFailedError
        ):
            if self._send_paths(paths):
                return False
            if deadline.hasExpired():
                raise StriveError(
                    f"Another Strive has {self._library_directory} open, and does not answer."
                )
            QThread.msleep(100)  # the holder is starting or exiting
        QLocalServer.removeServer(self._server_name)  # a crash leaves the socket file behind
        self._server.listen(self._server_name)
        return True

    def close(self) -> None:
        self._server.close()
        self._lock.unlock()

    def _send_paths(self, paths: Sequence[Path]) -> bool:
        socket = QLocalSocket()
        socket.connectToServer(self._server_name)
        if not socket.waitForConnected(1000):
            return False
        socket.write(json.dumps([str(path.absolute()) for path in paths]).encode() + b"\n")
        while socket.bytesToWrite() and socket.waitForBytesWritten(_TIMEOUT_MS):
            pass
        return not socket.bytesToWrite()

    def _accept_connections(self) -> None:
        while self._server.hasPendingConnections():
            client = self._server.nextPendingConnection()
            while not client.canReadLine() and client.waitForReadyRead(1000):
                pass  # the client writes immediately after connecting
            if client.canReadLine():
                names = json.loads(bytes(client.readLine().data()))
                self.activation_requested.emit([Path(name) for name in names])
            client.close()
