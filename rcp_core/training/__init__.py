"""Running jobs: the plan of stages, the store of results, the queue, its worker, and Dask."""
