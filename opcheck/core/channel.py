"""Messages between opcheck's own processes."""

import io
import pickle
import select
import socket
import struct
from collections.abc import Iterable
from typing import Any

import numpy as np

from opcheck.core.arrays import NUMPY_DTYPES, Array, dtype_name

_HEADER = struct.Struct("<QI")  # the length of the pickle with this header, and how many large arrays follow it
_LENGTH = struct.Struct("<Q")
LARGE_BYTES = 1 << 16  # from here an array goes from its own memory into its new one, with no copy between


def _rebuild(dtype: str, shape: tuple[int, ...], data: Any) -> Array:
    return np.ndarray(shape, NUMPY_DTYPES[dtype], data)


def _reduce(array: Array) -> tuple[Any, ...]:
    if array.nbytes < LARGE_BYTES:
        return _rebuild, (dtype_name(array), array.shape, array.tobytes())
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    return _rebuild, (dtype_name(array), array.shape, pickle.PickleBuffer(data.data.toreadonly()))


class _Pickler(pickle.Pickler):
    # Several times faster for small arrays than NumPy's own pickles, and the same in every NumPy version.
    dispatch_table = {np.ndarray: _reduce}  # noqa: RUF012


def readable(descriptors: Iterable[int], seconds: float | None = None) -> list[int]:
    """Waits for one of them. `select` would refuse a descriptor from 1,024 on."""
    poll = select.poll()
    for descriptor in descriptors:
        poll.register(descriptor, select.POLLIN)
    return [descriptor for descriptor, _ in poll.poll(None if seconds is None else min(seconds * 1000, 2**31 - 1))]


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self._buffer = bytearray()

    def fileno(self) -> int:
        return self.socket.fileno()

    def send(self, message: Any) -> None:
        stream, large = io.BytesIO(), list[pickle.PickleBuffer]()
        stream.seek(_HEADER.size)
        _Pickler(stream, protocol=5, buffer_callback=large.append).dump(message)
        framed = stream.getbuffer()
        _HEADER.pack_into(framed, 0, len(framed), len(large))
        self.socket.sendall(framed)
        for array in large:
            self.socket.sendall(_LENGTH.pack(len(array.raw())))
            self.socket.sendall(array.raw())

    @property
    def has_message(self) -> bool:
        """Whether the next pickle has arrived. Its large arrays follow directly, and may not have yet."""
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
        size, count = _HEADER.unpack_from(self._buffer)
        pickled = self._buffer[_HEADER.size : size]
        del self._buffer[:size]
        if not count:
            return pickle.loads(pickled)
        large = [self._exactly(_LENGTH.unpack(self._exactly(_LENGTH.size))[0]) for _ in range(count)]
        return pickle.loads(pickled, buffers=large)

    def _exactly(self, size: int) -> memoryview:
        data, filled = np.empty(size, np.uint8).data, min(size, len(self._buffer))
        data[:filled] = self._buffer[:filled]
        del self._buffer[:filled]
        try:
            while filled < size:
                if not (count := self.socket.recv_into(data[filled:])):
                    raise EOFError
                filled += count
        except ConnectionError:
            raise EOFError from None
        return data

    def close(self) -> None:
        self.socket.close()
