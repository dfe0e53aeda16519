"""Messages between opcheck's own processes."""

import io
import pickle
import socket
import struct
from typing import Any

import numpy as np

from opcheck.arrays import NUMPY_DTYPES, Array, dtype_name

_HEADER = struct.Struct("<Q")


def _rebuild(dtype: str, shape: tuple[int, ...], data: bytes) -> Array:
    return np.ndarray(shape, NUMPY_DTYPES[dtype], data)


def _reduce(array: Array) -> tuple[Any, ...]:
    return _rebuild, (dtype_name(array), array.shape, array.tobytes())


class _Pickler(pickle.Pickler):
    # Several times faster for small arrays than NumPy's own pickles, and the same in every NumPy version.
    dispatch_table = {np.ndarray: _reduce}  # noqa: RUF012


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self._buffer = bytearray()

    def fileno(self) -> int:
        return self.socket.fileno()

    def send(self, message: Any) -> None:
        stream = io.BytesIO()
        stream.write(bytes(_HEADER.size))
        _Pickler(stream, protocol=5).dump(message)
        framed = stream.getbuffer()
        _HEADER.pack_into(framed, 0, len(framed))
        self.socket.sendall(framed)

    @property
    def has_message(self) -> bool:
        return len(self._buffer) >= _HEADER.size and len(self._buffer) >= _HEADER.unpack_from(self._buffer)[0]

    def read_some(self) -> None:
        """Raises EOFError once the other side is gone."""
        try:
            data = self.socket.recv(1 << 16 if len(self._buffer) < 1 << 20 else 1 << 22)
        except ConnectionError:
            raise EOFError from None
        if not data:
            raise EOFError
        self._buffer += data

    def receive(self) -> Any:
        while not self.has_message:
            self.read_some()
        (size,) = _HEADER.unpack_from(self._buffer)
        message = pickle.loads(self._buffer[_HEADER.size : size])
        del self._buffer[:size]
        return message

    def close(self) -> None:
        self.socket.close()
