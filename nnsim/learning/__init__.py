"""The lecture, in numpy alone. Start reading at network.py. Private: not a stable API.

An activation, a loss, an optimizer and a learning rule are each one entry in the module of that
name. The entry holds the function and all that is said about it, so nothing else needs its name.
"""
