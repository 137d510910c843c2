"""Many summaries in one run: on this machine's cores, or on a Dask cluster."""

from vsum.batch.job import Outcome
from vsum.batch.run import run_batch

__all__ = ["Outcome", "run_batch"]
