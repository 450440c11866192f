"""Typesetting of prose and formulas, on screen or on paper.

markup.py finds the emphasis and the formulas in a text, and latex.py parses a formula into the
nodes of nodes.py. math_layout.py turns nodes into the boxes of boxes.py, lines.py breaks boxes into
lines, and block.py stacks the lines.
"""

from nnsim.ui.plotting.typeset.block import TextBlock

__all__ = ["TextBlock"]
