"""The checks of `nnsim selftest`."""
