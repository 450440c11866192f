"""Many runs of one shape at once. Each array gains a first axis, with an entry for each run.

A small network's cost is the number of numpy calls, and here the runs share those calls. No number
ever passes from one run to another, and each run is tested equal to the same run made alone.
"""
