"""From sources to segments: sampling, labelling, segmenting, inspecting and measuring."""
