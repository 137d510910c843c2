import os

# As the command does. Each core has a worker of its own, so more threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each subprocess would compile vsum afresh
