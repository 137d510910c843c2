"""Write `vocabulary.npz`, the vectors of the phrases with which the plugin `search` describes.

vsum models get search
python plugins/tools/embed_vocabulary.py
"""

import numpy as np

from vsum.engine import Engine
from vsum_plugins.search.checkpoint import Checkpoint
from vsum_plugins.search.vocabulary import SHIPPED, embedded

if __name__ == "__main__":
    np.savez_compressed(SHIPPED, **embedded(Checkpoint("", Engine().services).texts))
