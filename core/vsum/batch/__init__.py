"""Many summaries in one run: on this machine's cores, or on a Dask cluster."""

from vsum.batch.job import Outcome as Outcome
from vsum.batch.run import run_batch as run_batch
