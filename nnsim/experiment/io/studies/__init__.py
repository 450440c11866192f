"""A study on its way in and out: from options, as figures, and in a .nnsim file."""
