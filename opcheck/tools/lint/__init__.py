"""The rules of `opcheck lint`."""
