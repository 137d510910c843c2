"""Google's published SigLIP."""

import vsum
from vsum_plugins.search.conversion import IDENTITY, TOKENIZER, TOWERS, WEIGHTS, convert

SIGLIP = vsum.Pretrained(
    name="search",
    purpose="searching the pictures",
    licence="Apache 2.0",
    megabytes=815,
    origin=vsum.HubRepository(
        "google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
    ),
    checksums={
        TOKENIZER: "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
        WEIGHTS: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    },
    option="search.weights",
    modules=("huggingface_hub", "onnxruntime", "safetensors", "tokenizers"),
    requirement=".[search]",
    convert=convert,
    converted=(*TOWERS.values(), TOKENIZER, IDENTITY),
)
PUBLISHED = "43995497ee6a80995abddb7b2ac21680"
"""What `identity_of` gives for those weights."""
